// The GPU driver for a packed rock: a thread for each pore.
#include "kernels/common/plane_sums.cuh"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/gpu_planes.cuh"
#include "kernels/lbm/pore_cells.hpp"

namespace spillway::lbm {
namespace {

constexpr int pore_threads = 128;

struct PoreLaunch {
  Step step;
  PlaneRange planes;
  unsigned blocks_per_plane;
  int rounds = 1;  // Pores that each thread takes.
  RingView earlier;
  float gain = 0;
};

// Rebuilds from each neighbour the one population that it sends. That repeats arithmetic, but needs
// no exchange between threads, and all but one of a pore's nineteen readings come from a cache.
template <class Real>
__device__ __forceinline__ Moments<Real> next_moments(const Lattice& lattice,
                                                      const PorePlanes<Real>& planes, int slot) {
  const Senders<Real> senders(lattice, planes, planes.index().cell_of(slot));
  Populations<Real> incoming{};
  unsigned walls = 0;
  if (__any_sync(__activemask(), senders.any_mirrored())) {
#pragma unroll
    for (int link = 0; link < links; ++link) {
      const int sender = senders.slot(link);
      if (sender >= 0) incoming.f[link] = senders.sent(link, sender, senders.negated(link));
      walls |= sender < 0 ? 1U << opposite(link) : 0;
    }
  } else {
#pragma unroll
    for (int link = 0; link < links; ++link) {
      // Nothing branches on a wall, so that many loads can be in flight at once.
      const int sender = senders.slot(link);
      const Real sent = senders.sent(link, sender < 0 ? slot : sender, 0);
      incoming.f[link] = sender < 0 ? 0 : sent;
      walls |= sender < 0 ? 1U << opposite(link) : 0;
    }
  }
  const Populations<Real> own = rebuild(load_pore(planes.moments(), slot));
  incoming.f[rest] = own.f[rest];
  return stream_and_collide<Real>([&](int i) { return incoming.f[i]; },
                                  [&](int i) { return (walls >> i & 1) != 0 ? own.f[i] : Real{0}; },
                                  lattice.fluid<Real>());
}

// The bounds leave each thread 80 registers, or 168 in FP64.
template <class Real>
__global__ void __launch_bounds__(pore_threads, 24 / sizeof(Real))
    update_pores(const __grid_constant__ PoreLaunch launch) {
  await_previous_kernel();
  const Step& step = launch.step;
  const int z = launch.planes.begin + static_cast<int>(blockIdx.x / launch.blocks_per_plane);
  const int share = pore_threads * launch.rounds;
  const int first = static_cast<int>(blockIdx.x % launch.blocks_per_plane) * share;
  const PorePlanes<Real> planes(step, z);
  const int end = min(planes.index().count(), first + share);
  Real* out = step.out.plane<Real>(z);
#pragma unroll 1
  for (int slot = first + static_cast<int>(threadIdx.x); slot < end; slot += pore_threads) {
    const Moments<Real> m = next_moments(step.lattice, planes, slot);
    if (!store_cell<Plain<Real>>(m, out + first_word(slot, moment_count), chunk_slots, {}))
      step.fault.report(step.lattice.cells, z, planes.index().cell_of(slot));
  }
}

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
        update_(launcher, update_pores<Real>, pore_threads),
        extrapolation_(launcher, extrapolate_pores<Real>, pore_threads),
        gather_(launcher, gather_pores<Real>, pore_threads),
        sums_(launcher) {}

  void advance(const StageTask& task) override {
    PoreLaunch launch{Step(lattice_, task), task.planes};
    const auto run = [&](const GpuKernel<PoreLaunch>& kernel, int rounds) {
      launch.rounds = rounds;
      launch.blocks_per_plane = divide_up(lattice_.pore_slots, pore_threads * rounds);
      kernel.launch_blocks(Index{launch.blocks_per_plane} * task.planes.size(), launch);
    };
    // Several rounds share the cost of finding the planes, once there are many waves of blocks.
    const Index waves =
        Index{lattice_.pore_slots} * task.planes.size() / pore_threads / update_.wave();
    run(update_, static_cast<int>(std::clamp<Index>(waves / 8, 1, 4)));
    if (!extrapolation().is_due(task.step)) return;
    launch.earlier = task.rings[earlier_ring];
    launch.gain = extrapolation().gain;
    run(extrapolation_, 1);
  }

  void sum(const SumTask& task) override {
    sums_(PoreCells<Real>(lattice_, task), lattice_.cells.area(), task);
  }

  void gather_packed(const Rings& rings, const Gather& gather) override {
    gather_.launch_threads(gather.values(), {lattice_, rings[mask_ring], gather});
  }

  [[nodiscard]] std::vector<std::string> tiles() const override { return {"pores alone"}; }

 private:
  Lattice lattice_;
  GpuKernel<PoreLaunch> update_, extrapolation_;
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
