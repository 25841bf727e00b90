// Permeability: the speed of its steps, and how many it needs.
#include <nlohmann/json.hpp>
#include <random>

#include "sim/app/bench/benchmarks.hpp"
#include "sim/app/bench/scratch_file.hpp"

namespace spillway::bench {
namespace {

// A cube of overlapping spheres, with 1 in the pores. It repeats along every axis.
std::string sphere_pack(int side, int radius, double porosity) {
  std::string voxels(Extent{side, side, side}.volume(), 1);
  auto pores = std::ssize(voxels);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the same rock every time.
  const auto place = [&] { return static_cast<int>(random() % side); };
  while (static_cast<double>(pores) > porosity * static_cast<double>(voxels.size())) {
    const Cell centre{place(), place(), place()};
    for (int z = -radius; z <= radius; ++z) {
      for (int y = -radius; y <= radius; ++y) {
        const int left = radius * radius - y * y - z * z;
        const int half = left < 0 ? -1 : static_cast<int>(std::sqrt(left));
        char* row =
            &voxels[(Index{wrap(centre[2] + z, side)} * side + wrap(centre[1] + y, side)) * side];
        for (int x = -half; x <= half; ++x)
          pores -= std::exchange(row[wrap(centre[0] + x, side)], 0);
      }
    }
  }
  return voxels;
}

Case rock_case(const Bench& bench, const ScratchFile& image, int side, const std::string& change) {
  static const std::string deck = R"toml(
    run.solver = "lbm"
    permeability = { pore = 1, voxel_size = 1e-6 }
    output.monitor_every = 100
  )toml";
  return bench.case_with(deck, {"permeability.image=" + image.path(),
                                fmt::format("permeability.shape=[{0},{0},{0}]", side), change});
}

Json results_of(Trial& trial) {
  Json results;
  for (const auto& diagnostic : trial.study().model->diagnostics)
    diagnostic->report(trial.simulation().step(), results);
  return results;
}

}  // namespace

void rock(Bench& bench) {
  const Extent cells = bench.scaled({512, 512, 512});
  const double empty = bench.trial(bench.make_case(flow_deck(), cells)).mlups();
  bench.add({"an empty box", empty, "MLUPS"});
  const ScratchFile image(".raw", sphere_pack(cells.x, std::min(12, cells.x / 6), 0.14));
  for (const std::string layout : {"packed", "dense"}) {
    Trial trial = bench.trial(rock_case(bench, image, cells.x, "permeability.layout=" + layout));
    const double share = results_of(trial).at("connected_porosity");
    bench.add({fmt::format("{}, {:.1f} % pores, {}", name_of(cells), 100 * share, layout),
               share * trial.mlups(), "M pores/s", "the empty box", empty,
               layout == "packed" ? 1.0 / 3 : 0, trial.describe()});
  }
}

void settling(Bench& bench) {
  const int side = bench.scaled({200, 200, 200}).x;
  const ScratchFile image(".raw", sphere_pack(side, std::min(8, side / 4), 0.2));
  double from_rest = 0;
  for (const bool accelerate : {false, true}) {
    Trial trial = bench.trial(
        rock_case(bench, image, side, fmt::format("permeability.accelerate={}", accelerate)));
    Simulation& simulation = trial.simulation();
    for (Convergence now; !now.reached;) {
      now = trial.study().model->stop->convergence(simulation.step());
      if (!now.reached) trial.advance_to(now.next_test);
    }
    const auto steps = static_cast<double>(simulation.step());
    bench.add({name_of({side, side, side}) + (accelerate ? ", boosted" : ", from rest"), steps,
               "steps", "from rest", from_rest, 0,
               fmt::format("{:.5g} mD", results_of(trial).at("permeability_md").get<double>())});
    from_rest = steps;
  }
}

}  // namespace spillway::bench
