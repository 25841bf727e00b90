// The GPU driver for a packed rock.
#include <optional>

#include "kernels/common/plane_sums.cuh"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/gpu_pore_staging.cuh"

namespace spillway::lbm {
namespace {

template <class Real>
__global__ void extrapolate_pores(const __grid_constant__ PoreLaunch launch) {
  await_previous_kernel();
  const auto [z, slot] = plane_thread(launch.planes, launch.blocks_per_plane);
  extrapolate_pore<Real>(launch.step, launch.earlier, launch.gain, z, slot);
}

struct GatherLaunch {
  Lattice lattice;
  RingView index;
  Gather gather;
};

template <class Real>
__global__ void gather_pores(const __grid_constant__ GatherLaunch launch) {
  await_previous_kernel();
  const Index value = thread_index();
  if (value < launch.gather.values())
    gather_pore<Real>(launch.lattice, launch.index, launch.gather, value);
}

template <class Real>
class GpuPoreKernels final : public FlowKernels {
 public:
  GpuPoreKernels(const Lattice& lattice, Launcher& launcher)
      : lattice_(lattice),
        direct_(launcher, update_pores<Real>, pore_threads),
        extrapolation_(launcher, extrapolate_pores<Real>, pore_threads),
        gather_(launcher, gather_pores<Real>, pore_threads),
        sums_(launcher) {
    if (!std::is_same_v<Real, float> || !PoreStage::suits(lattice)) return;
    const GpuKernel staged(launcher, stage_pores, PoreStage::threads, PoreStage::bytes);
    if (staged.wave() > 0) staged_ = staged;
  }

  void advance(const StageTask& task) override {
    PoreLaunch launch{Step(lattice_, task), task.planes, Divider(lattice_.cells.x),
                      Box::whole(lattice_.cells)};
    for (int axis = 0; axis < 2; ++axis) {
      launch.inside.low.at(axis) += lattice_.faces[axis][0] == Face::wall ? 0 : 1;
      launch.inside.high.at(axis) -= lattice_.faces[axis][1] == Face::wall ? 0 : 1;
    }
    const auto run = [&](const GpuKernel<PoreLaunch>& kernel, int block_slots) {
      launch.block_slots = block_slots;
      launch.blocks_per_plane = divide_up(lattice_.pore_slots, block_slots);
      kernel.launch_blocks(Index{launch.blocks_per_plane} * task.planes.size(), launch);
    };
    if (staged_) {
      run(*staged_, PoreStage::threads * PoreStage::rounds);
    } else {
      // Several rounds share the cost of finding the planes, once there are many waves of blocks.
      const Index waves =
          Index{lattice_.pore_slots} * task.planes.size() / pore_threads / direct_.wave();
      run(direct_, pore_threads * static_cast<int>(std::clamp<Index>(waves / 8, 1, 4)));
    }
    if (!extrapolation().is_due(task.step)) return;
    launch.earlier = task.rings[earlier_ring];
    launch.gain = extrapolation().gain;
    run(extrapolation_, pore_threads);
  }

  void sum(const SumTask& task) override {
    sums_(PoreCells<Real>(lattice_, task), lattice_.cells.area(), task);
  }

  void gather_packed(const Rings& rings, const Gather& gather) override {
    gather_.launch_threads(gather.values(), {lattice_, rings[mask_ring], gather});
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    return {staged_ ? "staged pores" : "pores alone"};
  }

 private:
  Lattice lattice_;
  GpuKernel<PoreLaunch> direct_, extrapolation_;
  std::optional<GpuKernel<PoreLaunch>> staged_;
  GpuKernel<GatherLaunch> gather_;
  GpuPlaneSums<PoreCells<Real>> sums_;
};

}  // namespace

std::unique_ptr<Kernels> gpu_pore_kernels(const Lattice& lattice, Launcher& launcher) {
  if (lattice.precision == Precision::fp64)
    return std::make_unique<GpuPoreKernels<double>>(lattice, launcher);
  return std::make_unique<GpuPoreKernels<float>>(lattice, launcher);
}

}  // namespace spillway::lbm
