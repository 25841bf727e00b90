// Conduction: the time to a formation factor, and the speed of its steps.
#include "io/base/quantities.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/app/bench/benchmarks.hpp"
#include "sim/app/bench/samples.hpp"
#include "sim/app/bench/scratch_file.hpp"

namespace spillway::bench {
namespace {

// The image lasts as long as this does.
class Pack {
 public:
  Pack(Extent cells, double porosity)
      : cells_(cells),
        image_(".raw", sphere_pack(cells, std::clamp(std::min(cells.x / 8, cells.z / 4), 1, 12),
                                   porosity)) {}

  [[nodiscard]] Case study(const Bench& bench, WordList changes = {}) const {
    changes.push_back("conduction.image=" + image_.path());
    changes.push_back(fmt::format("conduction.shape=[{},{},{}]", cells_.x, cells_.y, cells_.z));
    return bench.case_with("run.solver = 'conduction'\nconduction.pore = 1", changes);
  }

 private:
  Extent cells_;
  ScratchFile image_;
};

double seconds_to_converge(Trial& trial) {
  const Stopwatch watch;
  converge(trial);
  return watch.seconds();
}

}  // namespace

void conduction(Bench& bench) {
  // TauFactor 1.2.1 on an H100, for a rock of this size and porosity.
  constexpr double peer_seconds = 10, peer_bytes = 28;
  const Extent cells = bench.scaled({512, 512, 512});
  const bool is_like_peer = bench.device().is_gpu() && cells.x == 512;
  const Pack pack(cells, 0.14);
  Trial trial = bench.trial(pack.study(bench));
  const double seconds = seconds_to_converge(trial);
  bench.add({name_of(cells) + ", 14 % pores, to 0.1 %", seconds, "s", "TauFactor",
             is_like_peer ? peer_seconds : 0, is_like_peer ? 0.1 : 0,
             fmt::format("{} steps, conductivity {:.5g}", trial.simulation().step(),
                         results_of(trial).at("effective_conductivity").get<double>())});
  bench.add({"  device memory", 1.0 * trial.simulation().device_bytes() / cells.volume(), "B/voxel",
             "TauFactor", is_like_peer ? peer_bytes : 0, is_like_peer ? 1.0 / 3 : 0});
  const double limit = bench.limit_mlups(trial.study()), resident = trial.mlups();
  bench.add({"  its steps", resident, "MLUPS", "the limit", limit, 0, trial.describe()});
  bench.add_tiles(trial, "the limit", limit);

  Trial narrow = bench.trial(pack.study(bench, {"run.precision=fp32"}));
  const double narrow_seconds = seconds_to_converge(narrow);
  bench.add({"  in FP32", narrow_seconds, "s", "FP64", seconds, 0,
             fmt::format("{} steps", narrow.simulation().step())});
  bench.add(
      {"  its steps", narrow.mlups(), "MLUPS", "the limit", bench.limit_mlups(narrow.study())});
}

// A slab of the cube gives its speed. A rod has its length, and so its steps.
void large_conduction(Bench& bench) {
  const Extent cube = bench.scaled({2048, 2048, 2048});
  const Extent rod{std::max(cube.x / 8, 32), std::max(cube.y / 8, 32), cube.z};
  const Extent slab{cube.x, cube.y, std::max(cube.z / 32, 8)};
  double steps = 0;
  {
    const Pack pack(rod, 0.2);
    Trial trial = bench.trial(pack.study(bench));
    const double seconds = seconds_to_converge(trial);
    steps = static_cast<double>(trial.simulation().step());
    bench.add({name_of(rod) + ", 20 % pores", steps, "steps", "", 0, 0, format_duration(seconds)});
    const double resident = trial.mlups();
    Trial streamed = bench.trial(pack.study(bench, {"memory.mode=streamed"}));
    bench.add(
        {"  streamed", streamed.mlups(), "MLUPS", "resident", resident, 0, streamed.describe()});
  }
  const Pack pack(slab, 0.2);
  Trial trial = bench.trial(pack.study(bench));
  const double mlups = trial.mlups();
  bench.add({name_of(slab) + ", 20 % pores", mlups, "MLUPS", "the limit",
             bench.limit_mlups(trial.study()), 0, trial.describe()});
  bench.add(
      {name_of(cube) + ", projected", steps * cube.volume() / mlups * 1e-6, "s", "an hour", 3600});
}

}  // namespace spillway::bench
