// Permeability: the speed of its steps, and how many it needs.
#include "sim/app/bench/benchmarks.hpp"
#include "sim/app/bench/samples.hpp"
#include "sim/app/bench/scratch_file.hpp"

namespace spillway::bench {
namespace {

Case rock_case(const Bench& bench, const ScratchFile& image, int side, const std::string& change) {
  static const std::string deck = R"toml(
    run.solver = "lbm"
    permeability = { pore = 1, voxel_size = 1e-6 }
    output.monitor_every = 100
  )toml";
  return bench.case_with(deck, {"permeability.image=" + image.path(),
                                fmt::format("permeability.shape=[{0},{0},{0}]", side), change});
}

}  // namespace

void rock(Bench& bench) {
  const Extent cells = bench.scaled({512, 512, 512});
  const double empty = bench.trial(bench.make_case(flow_deck(), cells, {single_steps})).mlups();
  bench.add({"an empty box, a step at a time", empty, "MLUPS"});
  const ScratchFile image(".raw", sphere_pack(cells, std::min(12, cells.x / 6), 0.14));
  for (const std::string layout : {"packed", "dense"}) {
    Trial trial = bench.trial(rock_case(bench, image, cells.x, "permeability.layout=" + layout));
    const double share = results_of(trial).at("connected_porosity");
    bench.add({fmt::format("{}, {:.1f} % pores, {}", name_of(cells), 100 * share, layout),
               share * trial.mlups(), "M pores/s", "the empty box", empty,
               layout == "packed" ? 0.55 : 0, trial.describe()});
  }
}

void settling(Bench& bench) {
  const int side = bench.scaled({200, 200, 200}).x;
  const ScratchFile image(".raw", sphere_pack({side, side, side}, std::min(8, side / 4), 0.2));
  double from_rest = 0;
  for (const bool accelerate : {false, true}) {
    Trial trial = bench.trial(
        rock_case(bench, image, side, fmt::format("permeability.accelerate={}", accelerate)));
    converge(trial);
    const auto steps = static_cast<double>(trial.simulation().step());
    bench.add({name_of({side, side, side}) + (accelerate ? ", boosted" : ", from rest"), steps,
               "steps", "from rest", from_rest, 0,
               fmt::format("{:.5g} mD", results_of(trial).at("permeability_md").get<double>())});
    from_rest = steps;
  }
}

}  // namespace spillway::bench
