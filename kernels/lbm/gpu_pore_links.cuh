// The direct kernel for a packed rock. A thread takes a pore, and rebuilds each population from the
// neighbour that sends it. That repeats arithmetic, but needs no exchange between threads, and all
// but one of a pore's nineteen readings come from a cache.
#pragma once

#include "kernels/common/divider.hpp"
#include "kernels/lbm/gpu_planes.cuh"
#include "kernels/lbm/pore_cells.hpp"

namespace spillway::lbm {

constexpr int pore_threads = 128;

struct PoreLaunch {
  Step step;
  PlaneRange planes;
  Divider row_of_cell;
  Box inside;  // The cells that touch no face but walls.
  unsigned blocks_per_plane = 0;
  int block_slots = 0;
  RingView earlier;
  float gain = 0;

  [[nodiscard]] __device__ uint2 place_of(unsigned cell) const {
    const unsigned y = row_of_cell(cell);
    return {cell - y * step.lattice.cells.x, y};
  }
  [[nodiscard]] __device__ bool is_inside(uint2 place) const {
    const auto x = static_cast<int>(place.x), y = static_cast<int>(place.y);
    return x >= inside.low[0] && x < inside.high[0] && y >= inside.low[1] && y < inside.high[1];
  }
};

// What a pore's links bring it.
template <class Real>
struct Arrivals {
  Real value[links];
  bool is_open[links];
};

// For a pore that touches no face but walls. `sent(link, run, cell)` is what that cell of the run
// sends, or anything if it is solid. Nothing branches on that, so many loads are in flight at once.
template <class Real, class Sent>
__device__ __forceinline__ Arrivals<Real> receive_inside(const PorePlanes<Real>& planes,
                                                         unsigned rows, uint2 place,
                                                         const Sent& sent) {
  const auto [x, y] = place;
  Arrivals<Real> arrivals;
#pragma unroll
  for (int link = 0; link < links; ++link) {
    const Direction c = direction(link);
    const bool is_row = c.y == 0 || (c.y > 0 ? y > 0 : y + 1 < rows);
    PoreRun run = planes.index(-c.z).run_of(x, is_row ? y - c.y : y);
    run.pores &= is_row && !planes.z().at[1 - c.z].solid ? ~0U : 0;
    const int cell = static_cast<int>(x % PoreRun::cells) - c.x;
    const Real value = sent(link, run, cell);
    arrivals.is_open[link] = run.has_pore(cell);
    arrivals.value[link] = run.has_pore(cell) ? value : 0;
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

// `own(i)` is the population that the pore itself sends in direction i.
template <class Real, class Own>
__device__ __forceinline__ Moments<Real> next_moments(const Arrivals<Real>& arrivals,
                                                      const Own& own, const Lattice& lattice) {
  return stream_and_collide<Real>(
      [&](int i) { return i == rest ? own(rest) : arrivals.value[i]; },
      [&](int i) { return arrivals.is_open[opposite(i)] ? Real{0} : own(i); },
      lattice.fluid<Real>());
}

template <class Real>
__device__ __forceinline__ Moments<Real> direct_moments(const PoreLaunch& launch,
                                                        const PorePlanes<Real>& planes, int slot,
                                                        unsigned cell) {
  const Lattice& lattice = launch.step.lattice;
  const auto finish = [&](const Arrivals<Real>& arrivals) {
    const Populations<Real> own = rebuild(load_pore(planes.moments(), slot));
    return next_moments(arrivals, [&](int i) { return own.f[i]; }, lattice);
  };
  const auto sent = [&](int link, PoreRun run, int sender) {
    return rebuild(load_pore(planes.moments(-direction(link).z), run.slot_of(sender))).f[link];
  };
  const uint2 place = launch.place_of(cell);
  if (__all_sync(__activemask(), launch.is_inside(place) && !planes.z().is_mirrored()))
    return finish(receive_inside(planes, lattice.cells.y, place, sent));
  return finish(receive_at_face<Real>({lattice, planes, cell}));
}

// The slots that one block updates.
template <class Real>
struct PoreShare {
  int z, first;
  PorePlanes<Real> planes;
  int end;
  Real* out;

  __device__ explicit PoreShare(const PoreLaunch& launch)
      : z(launch.planes.begin + static_cast<int>(blockIdx.x / launch.blocks_per_plane)),
        first(static_cast<int>(blockIdx.x % launch.blocks_per_plane) * launch.block_slots),
        planes(launch.step, z),
        end(min(planes.index().count(), first + launch.block_slots)),
        out(launch.step.out.plane<Real>(z)) {}

  __device__ __forceinline__ void store(const Step& step, int slot, const Moments<Real>& m) const {
    if (!store_cell<Plain<Real>>(m, out + first_word(slot, moment_count), chunk_slots, {}))
      step.fault.report(step.lattice.cells, z, planes.index().cell_of(slot));
  }
};

// The bounds leave each thread 128 registers.
template <class Real>
__global__ void __launch_bounds__(pore_threads, 4)
    update_pores(const __grid_constant__ PoreLaunch launch) {
  await_previous_kernel();
  const PoreShare<Real> share(launch);
  unsigned cell_ahead = 0;
  const auto look_ahead = [&](int slot) {
    if (slot >= share.end) return;
    cell_ahead = share.planes.index().cell_of(slot);
    // The threads of a warp share out the same chunk of the plane above.
    const Real* chunk = share.planes.moments(1) + first_word(slot & -chunk_slots, moment_count);
    asm volatile("prefetch.global.L2 [%0];" ::"l"(chunk + slot % chunk_slots * moment_count));
  };
  const int first = share.first + static_cast<int>(threadIdx.x);
  look_ahead(first);
#pragma unroll 1
  for (int slot = first; slot < share.end; slot += pore_threads) {
    const unsigned cell = cell_ahead;
    look_ahead(slot + pore_threads);
    share.store(launch.step, slot, direct_moments(launch, share.planes, slot, cell));
  }
}

}  // namespace spillway::lbm
