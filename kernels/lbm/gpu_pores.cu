// The GPU driver for a packed rock: a thread for each pore.
#include "kernels/common/divider.hpp"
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
  Divider row_of_cell;
  Box inside;  // The cells that touch no face but walls.
  unsigned blocks_per_plane = 0;
  int rounds = 1;  // Pores that each thread takes.
  RingView earlier;
  float gain = 0;
};

// What a pore's links bring it. Each population is rebuilt from the neighbour that sends it. That
// repeats arithmetic, but needs no exchange between threads, and all but one of a pore's nineteen
// readings come from a cache.
template <class Real>
struct Arrivals {
  Real value[links];
  bool is_open[links];
};

// For a pore that touches no face but walls. Nothing branches on a solid neighbour, so that many
// loads can be in flight at once.
template <class Real>
__device__ __forceinline__ Arrivals<Real> receive_inside(const PorePlanes<Real>& planes, int rows,
                                                         unsigned x, int y) {
  Arrivals<Real> arrivals;
#pragma unroll
  for (int link = 0; link < links; ++link) {
    const Direction c = direction(link);
    const bool is_row = c.y == 0 || (c.y > 0 ? y > 0 : y + 1 < rows);
    PoreRun run = planes.index(-c.z).run_of(x, is_row ? y - c.y : y);
    run.pores &= is_row && !planes.z().at[1 - c.z].solid ? ~0U : 0;
    const int place = static_cast<int>(x % PoreRun::cells) - c.x;
    const Real sent = rebuild(load_pore(planes.moments(-c.z), run.slot_of(place))).f[link];
    arrivals.is_open[link] = run.has_pore(place);
    arrivals.value[link] = run.has_pore(place) ? sent : 0;
  }
  return arrivals;
}

template <class Real>
__device__ __forceinline__ Arrivals<Real> receive_at_face(const Senders<Real>& senders) {
  Arrivals<Real> arrivals{};
#pragma unroll
  for (int link = 0; link < links; ++link) {
    const int sender = senders.slot(link);
    arrivals.is_open[link] = sender >= 0;
    if (sender >= 0) arrivals.value[link] = senders.sent(link, sender, senders.negated(link));
  }
  return arrivals;
}

template <class Real>
__device__ __forceinline__ Moments<Real> next_moments(const PoreLaunch& launch,
                                                      const PorePlanes<Real>& planes, int slot,
                                                      unsigned cell) {
  const Lattice& lattice = launch.step.lattice;
  const auto finish = [&](const Arrivals<Real>& arrivals) {
    const Populations<Real> own = rebuild(load_pore(planes.moments(), slot));
    return stream_and_collide<Real>(
        [&](int i) { return i == rest ? own.f[rest] : arrivals.value[i]; },
        [&](int i) { return arrivals.is_open[opposite(i)] ? Real{0} : own.f[i]; },
        lattice.fluid<Real>());
  };
  const auto y = static_cast<int>(launch.row_of_cell(cell));
  const int x = static_cast<int>(cell) - y * lattice.cells.x;
  const Box& inside = launch.inside;
  const bool is_inside = x >= inside.low[0] && x < inside.high[0] && y >= inside.low[1] &&
                         y < inside.high[1] && !planes.z().is_mirrored();
  if (__all_sync(__activemask(), is_inside))
    return finish(receive_inside(planes, lattice.cells.y, x, y));
  return finish(receive_at_face<Real>({lattice, planes, cell}));
}

// The bounds leave each thread 64 registers, or 128 in FP64.
template <class Real>
__global__ void __launch_bounds__(pore_threads, 32 / sizeof(Real))
    update_pores(const __grid_constant__ PoreLaunch launch) {
  await_previous_kernel();
  const Step& step = launch.step;
  const int z = launch.planes.begin + static_cast<int>(blockIdx.x / launch.blocks_per_plane);
  const int share = pore_threads * launch.rounds;
  const int first = static_cast<int>(blockIdx.x % launch.blocks_per_plane) * share;
  const PorePlanes<Real> planes(step, z);
  const int end = min(planes.index().count(), first + share);
  Real* out = step.out.plane<Real>(z);
  unsigned cell_ahead = 0;
  const auto look_ahead = [&](int slot) {
    if (slot >= end) return;
    cell_ahead = planes.index().cell_of(slot);
    // The threads of a warp share out the same chunk of the plane above.
    const Real* chunk = planes.moments(1) + first_word(slot & -chunk_slots, moment_count);
    asm volatile("prefetch.global.L2 [%0];" ::"l"(chunk + slot % chunk_slots * moment_count));
  };
  look_ahead(first + static_cast<int>(threadIdx.x));
#pragma unroll 1
  for (int slot = first + static_cast<int>(threadIdx.x); slot < end; slot += pore_threads) {
    const unsigned cell = cell_ahead;
    look_ahead(slot + pore_threads);
    const Moments<Real> m = next_moments(launch, planes, slot, cell);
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
    PoreLaunch launch{Step(lattice_, task), task.planes, Divider(lattice_.cells.x),
                      Box::whole(lattice_.cells)};
    for (int axis = 0; axis < 2; ++axis) {
      launch.inside.low.at(axis) += lattice_.faces[axis][0] == Face::wall ? 0 : 1;
      launch.inside.high.at(axis) -= lattice_.faces[axis][1] == Face::wall ? 0 : 1;
    }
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
