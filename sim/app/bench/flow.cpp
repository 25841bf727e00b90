// The flow kernels, with the state resident.
#include <omp.h>

#include "sim/app/bench/benchmarks.hpp"
#include "sim/plan/calibration.hpp"

namespace spillway::bench {
namespace {

void beside_limit(Bench& bench, const WordList& overrides, double target,
                  const std::string& label = "") {
  const Extent cells = bench.scaled({512, 512, 512});
  Trial trial = bench.trial(bench.make_case(flow_deck(), cells, overrides));
  const double limit = bench.limit_mlups(trial.study());
  bench.add({name_of(cells) + label, trial.mlups(1), "MLUPS", "the limit", limit, target,
             trial.describe()});
  if (trial.placement().plan.sweep.fused_steps == 1) bench.add_tiles(trial, "the limit", limit);
}

}  // namespace

const std::string& flow_deck() {
  static const std::string deck = R"toml(
    [run]
    solver = "lbm"
    steps = 1000000000
    [grid]
    spacing = "2*pi/512"
    [fluid]
    viscosity = "1/1600"
    reference_velocity = 1
    [initial]
    velocity = ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
    pressure = "(cos(2*x) + cos(2*y)) * (cos(2*z) + 2) / 16"
    [output]
    monitor_every = 20
  )toml";
  return deck;
}

void flow(Bench& bench) {
  beside_limit(bench, {}, 0.9);
  beside_limit(bench, {single_steps}, 0.9, ", a step at a time");
}

void precisions(Bench& bench) {
  for (const std::string precision : {"fixed16", "fp64"}) {
    bench.start(precision);
    beside_limit(bench, {"run.precision=" + precision}, precision == "fixed16" ? 0.83 : 0);
  }
}

void walls(Bench& bench) {
  beside_limit(bench,
               {"boundary.x=wall", "boundary.y=wall", "boundary.z=wall",
                "boundary.y_max={type='wall', value=[1,0,0]}"},
               0);
}

void cpu(Bench& bench) {
  Machine machine = open_machine(bench.comm(), Backend::cpu);
  const auto add = [&](int threads, Extent cells) {
    omp_set_num_threads(threads);
    Trial trial(bench.comm(), machine, bench.make_case(flow_deck(), cells), bench.patience());
    const double mlups = trial.mlups(2);
    bench.add({fmt::format("{}, {} thread{}", name_of(cells), threads, threads == 1 ? "" : "s"),
               mlups, "MLUPS", "40 per core", 40.0 * threads * bench.comm().size(), 1,
               trial.describe()});
  };
  if (machine.threads > 1) add(1, bench.scaled({256, 256, 256}));

  add(machine.threads, bench.scaled({512, 512, 512}));
}

void launches(Bench& bench) {
  const double large =
      bench.trial(bench.make_case(flow_deck(), bench.scaled({512, 512, 512}))).mlups();
  const Extent cells = bench.scaled({96, 96, 96});
  Trial trial = bench.trial(bench.make_case(flow_deck(), cells));
  const std::string against = name_of(bench.scaled({512, 512, 512}));
  bench.add({name_of(cells), trial.mlups(0.2), "MLUPS", against, large, 0.35, trial.describe()});
  Device& device = bench.device();
  if (!device.is_gpu() || bench.comm().size() > 1) return;

  // A graph can only be replayed without observers, so none of these three has any.
  constexpr int passes = 10;
  const int depth = trial.placement().plan.sweep.depth;
  const auto queue = [&] {
    for (int pass = 0; pass < passes; ++pass) trial.simulation().queue_pass(depth);
  };
  const auto add = [&](const char* name, const std::function<void()>& work) {
    const double updates = static_cast<double>(cells.volume()) * passes * depth;
    bench.add({name, updates / time_work(device, work, 0.1) * 1e-6, "MLUPS", against, large});
  };
  device.use_dependent_launch(false);
  add("  no monitor, plain launches", queue);
  add("  no monitor, a replayed graph", device.record(queue));
  device.use_dependent_launch(true);
  add("  no monitor, dependent launches", queue);
}

}  // namespace spillway::bench
