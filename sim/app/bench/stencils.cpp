// Heat and waves.
#include "io/base/quantities.hpp"
#include "sim/app/bench/benchmarks.hpp"
#include "sim/app/bench/scratch_file.hpp"

namespace spillway::bench {
namespace {

// The fields are quick to set up, and nowhere zero.
constexpr const char* heat_deck = R"toml(
  [run]
  solver = "heat"
  steps = 1000000000
  [grid]
  spacing = 1
  [heat]
  diffusivity = 1
  [initial]
  temperature = "2 + sin(y/7) * cos(z/5)"
  [boundary]
  x = { type = "fixed", value = 0 }
  y = "insulated"
  z = { type = "fixed", value = 0 }
)toml";

constexpr const char* wave_deck = R"toml(
  [run]
  solver = "wave"
  steps = 30000
  time_step = 0.001
  [grid]
  spacing = 10
  [wave]
  speed = "2500 + 500 * sin(z/300)"
  absorber = "sponge"
  [initial]
  pressure = "2 + sin(y/70) * cos(z/50)"
  [[source]]
  position = [3, 4, 5]
  frequency = 10
)toml";

using CaseMaker = Case (*)(const Bench&, Extent, WordList);

Case heat_case(const Bench& bench, Extent cells, WordList overrides) {
  return bench.make_case(heat_deck, cells, std::move(overrides));
}

Case flow_case(const Bench& bench, Extent cells, WordList overrides) {
  return bench.make_case(flow_deck(), cells, std::move(overrides));
}

// `cells` includes the sponge.
Case wave_case(const Bench& bench, Extent cells, WordList overrides) {
  const int sponge = std::max(1, std::min({cells.x, cells.y, cells.z}) / 32);
  overrides.push_back(fmt::format("wave.absorbing_cells={}", sponge));
  return bench.make_case(wave_deck,
                         {cells.x - 2 * sponge, cells.y - 2 * sponge, cells.z - 2 * sponge},
                         std::move(overrides));
}

double add_beside_limit(Bench& bench, const std::string& name, Trial& trial, double target = 0) {
  const double mlups = trial.mlups();
  bench.add({name, mlups, "MLUPS", "the limit", bench.limit_mlups(trial.study()), target,
             trial.describe()});
  return mlups;
}

void each_kernel(Bench& bench, CaseMaker make, const std::string& label, const WordList& overrides,
                 double target) {
  const Extent cells = bench.scaled({1024, 1024, 1024});
  Trial trial = bench.trial(make(bench, cells, overrides));
  add_beside_limit(bench, name_of(cells) + label, trial, target);
  if (trial.placement().plan.sweep.fused_steps == 1)
    bench.add_tiles(trial, "the limit", bench.limit_mlups(trial.study()));
}

void variant(Bench& bench, CaseMaker make, const std::string& name, const WordList& overrides,
             double target = 0) {
  Trial trial = bench.trial(make(bench, bench.scaled({1024, 1024, 512}), overrides));
  add_beside_limit(bench, name, trial, target);
}

void on_a_tenth(Bench& bench, CaseMaker make, Extent cells, double target) {
  double resident = 0;
  {
    const Extent fitting{cells.x, cells.y, cells.z / 4};
    Trial trial = bench.trial(make(bench, fitting, {"memory.mode=resident"}));
    resident = add_beside_limit(bench, name_of(fitting), trial);
  }
  Trial trial = bench.trial(make(bench, cells, {budget_for(make(bench, cells, {}), 0.1)}));
  const double mlups = trial.mlups(1);
  bench.add({name_of(cells) + ", " + format_bytes(trial.study().problem().state_bytes()), mlups,
             "MLUPS", "resident", resident, target, trial.describe()});
  bench.add({"  predicted", trial.expected_mlups(), "MLUPS", "measured", mlups});
}

// Always with the same tile, and once the buffer of records has its full size.
double steady_mlups(Bench& bench, Case study) {
  Trial trial = bench.trial(std::move(study));
  trial.placement().kernels.front()->use_tile(0);
  trial.mlups(0.4);
  return trial.mlups();
}

// A square of receivers at one depth, none of them on a sample along any axis.
std::string carpet(const Problem& problem, int side) {
  const Box& box = *problem.shown;
  const auto at = [&](int axis, int i) {
    return problem.grid.centre(axis,
                               box.low.at(axis) + (box.extent()[axis] - 1) * (i + 0.377) / side);
  };
  std::string table = "x,y,z\n";
  for (int i = 0; i < side * side; ++i) {
    table += fmt::format("{},{},{}\n", at(0, i % side), at(1, i / side), at(2, side / 10));
  }
  return table;
}

}  // namespace

void heat(Bench& bench) {
  each_kernel(bench, heat_case, "", {}, 1.3);
  each_kernel(bench, heat_case, ", a step at a time", {single_steps}, 0.8);
  variant(bench, heat_case, "FP64", {"run.precision=fp64"});
}

void layered_heat(Bench& bench) {
  const std::string layers = "heat.diffusivity=2+sin(y+z)";
  variant(bench, heat_case, "a diffusivity for each cell", {layers}, 1.3);
  variant(bench, heat_case, "  a step at a time", {layers, single_steps});
}

void ragged(Bench& bench) {
  const auto compare = [&](const std::string& name, CaseMaker make, const WordList& overrides) {
    Extent cells = bench.scaled({1024, 1024, 384});
    const double aligned = bench.trial(make(bench, cells, overrides)).mlups(0.25);
    --cells.x;
    Trial trial = bench.trial(make(bench, cells, overrides));
    const int row = trial.study().problem().grid.cells.x;
    bench.add({fmt::format("{}, rows of {}", name, row), trial.mlups(0.25), "MLUPS",
               fmt::format("rows of {}", row + 1), aligned, 0.95, trial.describe()});
  };
  compare("heat", heat_case, {});
  compare("layered heat", heat_case, {"heat.diffusivity=2+sin(y+z)"});
  compare("heat in single steps", heat_case, {single_steps});
  // An absorber would round the rows up.
  compare("waves", wave_case, {"boundary.x=free"});
  compare("waves in FP64", wave_case, {"boundary.x=free", "run.precision=fp64"});
  compare("flow in fixed16", flow_case, {"run.precision=fixed16"});
}

void wave(Bench& bench) {
  each_kernel(bench, wave_case, "", {}, 0.78);
  variant(bench, wave_case, "FP64", {"run.precision=fp64"});
}

void density(Bench& bench) {
  each_kernel(bench, wave_case, "", {"wave.density=2000+500*sin(y/200+z/90)"}, 0.75);
}

// The model is the same, so the time of a step is what counts. The deck's longest wavelength is 30
// samples; a sponge of 40 suits one of 13.
void layers(Bench& bench) {
  const Extent model = bench.scaled({1024, 1024, 1024});
  const auto steps_per_second = [&](const std::string& name, const std::string& change) {
    Trial trial = bench.trial(bench.make_case(wave_deck, model, {change}));
    const Extent cells = trial.study().problem().grid.cells;
    return add_beside_limit(bench, name + ", " + name_of(cells), trial) * 1e6 /
           static_cast<double>(cells.volume());
  };
  const double layered = steps_per_second("CPML", "wave.absorber=cpml");
  bench.add({"  the shot with the CPML", layered, "steps/s", "the usual sponge",
             steps_per_second("the usual sponge", "wave.absorber=sponge"), 1});
  bench.add({"  the shot with the CPML", layered, "steps/s", "a sponge of 40",
             steps_per_second("a sponge of 40", "wave.absorbing_cells=40")});
}

void heat_budget(Bench& bench) {
  on_a_tenth(bench, heat_case, bench.scaled({1024, 1024, 4096}), 0.9);
}

void wave_budget(Bench& bench) {
  on_a_tenth(bench, wave_case, bench.scaled({512, 512, 8192}), 0.7);
}

void receivers(Bench& bench) {
  for (const int side : {512, 1024}) {
    const Extent cells = bench.scaled({side, side, side});
    const double without = steady_mlups(bench, wave_case(bench, cells, {}));
    for (const int steps : {1, 4}) {
      const ScratchFile file(".csv", carpet(wave_case(bench, cells, {}).problem(), 100));
      Case study = wave_case(
          bench, cells,
          {"receivers.file=" + file.path(), fmt::format("receivers.interval={}", 0.001 * steps)});

      bench.add(
          {fmt::format("{}, 10,000 every {} step{}", name_of(cells), steps, steps > 1 ? "s" : ""),
           steady_mlups(bench, std::move(study)), "MLUPS", "none", without, 0.95});
    }
  }
}

}  // namespace spillway::bench
