#include <cstdlib>

#include "kernels/common/plane_sums.cuh"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/gpu_march.cuh"
#include "kernels/lbm/moving_wall.hpp"
#include "kernels/lbm/observables.hpp"

namespace spillway::lbm {
namespace {

// Neighbouring blocks share their rims through the L2 cache only while they keep in step.
constexpr int longest_march = 64;
constexpr int march_start_cost = 3;

struct DrivenLaunch {
  Step step;
  const DrivenCell* cells;
  Index count;
};

__global__ void update_driven_cells(const __grid_constant__ DrivenLaunch launch) {
  await_previous_kernel();
  const Index i = thread_index();
  if (i < launch.count) update_driven_cell(launch.step, launch.cells[i]);
}

class GpuKernels final : public Kernels {
 public:
  GpuKernels(const Lattice& lattice, Launcher& launcher)
      : lattice_(lattice), driven_(launcher, update_driven_cells, 64), sums_(launcher) {
    offer<Tile<128, 5>>(launcher);
    offer<Tile<64, 13>>(launcher);
    offer<Tile<32, 28>>(launcher);
    offer<Tile<32, 13>>(launcher);  // Fits the 64 KiB of shared memory that sm_75 has.
  }

  void advance(const LevelTask& task) override {
    const Variant& variant = variants_[chosen_];
    const Step step(lattice_, task);
    const int along_x = divide_up(lattice_.cells.x, variant.width);
    const int tiles = along_x * divide_up(lattice_.cells.y, variant.height);
    const Marches marches(tiles, task.planes, variant.kernel.wave(), longest_march,
                          march_start_cost);
    variant.kernel.launch_blocks(marches.count(), {step, marches, along_x});
    driven_.launch_threads(
        task.side.count,
        {step, reinterpret_cast<const DrivenCell*>(task.side.data), task.side.count});
  }

  void sum(const SumTask& task) override {
    sums_(FlowCells(lattice_, task), lattice_.cells.area(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    std::vector<std::string> names;
    names.reserve(variants_.size());
    for (const Variant& v : variants_) {
      names.push_back(std::to_string(v.width) + " x " + std::to_string(v.height));
    }
    return names;
  }

  void use_tile(int index) override { chosen_ = index; }

 private:
  struct Variant {
    int width, height;
    GpuKernel<MarchLaunch> kernel;
  };

  template <class Tile>
  void offer(Launcher& launcher) {
    const GpuKernel<MarchLaunch> kernel(
        launcher, lattice_.has_solids ? march<Tile, true> : march<Tile, false>, Tile::threads,
        Tile::shared_bytes);
    if (kernel.wave() > 0) variants_.push_back({Tile::width, Tile::height, kernel});
  }

  Lattice lattice_;
  std::vector<Variant> variants_;
  int chosen_ = 0;
  GpuKernel<DrivenLaunch> driven_;
  GpuPlaneSums<FlowCells> sums_;
};

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Lattice& lattice, Launcher& launcher) {
  return std::make_unique<GpuKernels>(lattice, launcher);
}

}  // namespace spillway::lbm
