// The gas solver.
#include "io/base/quantities.hpp"
#include "sim/app/bench/benchmarks.hpp"

namespace spillway::bench {
namespace {

// Shear and sound along every axis, so that no face is uniform and the flow takes every direction.
// The mean speed of sound is 1, so a unit of time is one crossing of the unit box.
constexpr const char* gas_deck = R"toml(
  [run]
  solver = "euler"
  steps = 1_000_000_000
  [grid]
  size = 1
  [initial]
  density = "1.4 + 0.1 * sin(2 * pi * (y + z))"
  pressure = "1 + 0.1 * cos(2 * pi * (y - z))"
  velocity = ["0.1 * sin(2 * pi * y)", "0.1 * sin(2 * pi * z)", "0.1 * cos(2 * pi * y)"]
  noise = { density = 0.001, velocity = [0.001, 0.001, 0.001], pressure = 0.001 }
)toml";

// Cholla on an H100, with the same method and precision.
constexpr double cholla_mlups = 757;

// Past the short intervals with which every run begins.
void reach_full_intervals(Trial& trial) { trial.advance_to(CflRule::longest_interval - 1); }

}  // namespace

void gas(Bench& bench) {
  const Extent cells = bench.scaled({448, 448, 448});
  Trial trial = bench.trial(bench.make_case(gas_deck, cells));
  reach_full_intervals(trial);
  const double mlups = trial.mlups(1), limit = bench.limit_mlups(trial.study());
  bench.add(
      {name_of(cells), mlups, "MLUPS", "Cholla on an H100", cholla_mlups, 2.5, trial.describe()});
  const double time_step = trial.simulation().clock().time_step();
  bench.add({.name = "  for sound to cross the box",
             .value = static_cast<double>(cells.volume()) / (mlups * 1e6) / time_step,
             .unit = "s",
             .note = format_count(std::llround(1 / time_step)) + " steps"});
  bench.add_tiles(trial, "the limit", limit);
  Trial single = bench.trial(bench.make_case(gas_deck, cells, {"run.precision=fp32"}));
  reach_full_intervals(single);
  bench.add({name_of(cells) + ", FP32", single.mlups(), "MLUPS", "the limit",
             bench.limit_mlups(single.study()), 0.36, single.describe()});
}

void gas_variants(Bench& bench) {
  const std::string weno = "gas.reconstruction=weno5", fp32 = "run.precision=fp32";
  const std::string viscous = "gas.dynamic_viscosity=1e-5";
  const std::vector<std::pair<std::string, WordList>> variants{
      {"with a scalar", {"initial.scalar=sin(2*pi*y)"}},
      {"with viscosity", {viscous}},
      {"weno5", {weno}},
      {"weno5 with viscosity", {weno, viscous}},
      {"weno5 in FP32", {weno, fp32}}};
  for (const auto& [name, overrides] : variants) {
    Trial trial = bench.trial(bench.make_case(gas_deck, bench.scaled({448, 448, 224}), overrides));
    bench.add({name, trial.mlups(0.2), "MLUPS", "the limit", bench.limit_mlups(trial.study()), 0,
               trial.describe()});
  }
}

void gas_budget(Bench& bench) {
  const Extent cells = bench.scaled({256, 256, 4096});
  const auto measure = [&](const std::string& memory, double resident) {
    Trial trial = bench.trial(bench.make_case(gas_deck, cells, {memory}));
    reach_full_intervals(trial);
    const double mlups = trial.mlups(1);
    bench.add({name_of(cells) + ", " + format_bytes(trial.study().problem().state_bytes()), mlups,
               "MLUPS", "resident", resident, resident > 0 ? 0.92 : 0, trial.describe()});
    bench.add({"  predicted", trial.expected_mlups(), "MLUPS", "measured", mlups});
    return mlups;
  };
  const double resident = measure("memory.mode=resident", 0);
  measure(budget_for(bench.make_case(gas_deck, cells), 0.1), resident);
}

}  // namespace spillway::bench
