// The bulk GPU kernel. A block marches a tile with a one-cell rim along z, a thread to a column or
// two. Streaming in x and y goes through shared memory, streaming in z through registers.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/common/tile_columns.hpp"
#include "kernels/lbm/gpu_exchange.cuh"
#include "kernels/lbm/gpu_thread.cuh"
#include "kernels/lbm/streaming.hpp"
#include "kernels/lbm/stretch.hpp"

namespace spillway::lbm {

struct ColumnLaunch {
  Step step;
  TileColumns columns;

  int packs;  // The cells of a plane, in the tile's units.
};

template <class Tile>
using OutputLap = RingLap<typename Tile::template Unit<typename Tile::Word>>;

// Collides a thread's cells in plane z, and stores them. What a solid cell gets does not matter.
template <class Tile, bool Solids, class Column>
__device__ __forceinline__ void finish_plane(
    const ColumnLaunch& launch, const Column& column, const OutputLap<Tile>& out, int3 at,
    const std::array<Moments<typename Tile::Real>, Tile::lanes>& streamed) {
  using Storage = typename Tile::Storage;
  using Real = typename Tile::Real;
  using Words = typename Tile::Words;
  const Lattice& lattice = launch.step.lattice;
  const Fluid<Real>& fluid = lattice.fluid<Real>();
  const auto is_wet = [&](int lane) { return (column.block(lane) & block_bit({0, 0, -1})) == 0; };
  if (!is_wet(0) && !is_wet(Tile::lanes - 1)) return;

  typename Storage::Word words[Tile::lanes][Storage::words];
  bool failed[Tile::lanes];
  const auto collide_lanes = [&](bool has_eddies) {
#pragma unroll
    for (int lane = 0; lane < Tile::lanes; ++lane) {
      Real tau = fluid.tau, keep = fluid.keep;
      if (Solids && lattice.sponge.present) {
        damp<Real>(
            lattice.damping(0, at.x + lane) + (lattice.damping(1, at.y) + lattice.damping(2, at.z)),
            tau, keep);
      }
      const Moments<Real> m = collide(streamed[lane], fluid, tau, keep, has_eddies);
      failed[lane] = !Storage::encode(m, words[lane], lattice.quanta) && is_wet(lane);
    }
  };
  // With one branch for both lanes, their long chains of roots can be interleaved.
  if constexpr (Tile::lanes == 2 && !Solids) {
    fluid.eddy > 0 ? collide_lanes(true) : collide_lanes(false);
  } else {
    collide_lanes(fluid.eddy > 0);
  }
  auto* to = out[at.z] + column.pack();
#pragma unroll
  for (int k = 0; k < Storage::words; ++k, to += launch.packs) {
    Words pack;
#pragma unroll
    for (int lane = 0; lane < Tile::lanes; ++lane) pack.at[lane] = words[lane][k];
    Tile::store(to, pack);
  }
  if (failed[0] || failed[Tile::lanes - 1])
    launch.step.fault.report(lattice.cells, at.z,
                             column.pack() * Tile::unit_cells + (failed[0] ? 0 : 1));
}

// `corner` is the tile's first cell.
template <class Tile, bool Solids>
__device__ __forceinline__ void march_planes(const ColumnLaunch& launch, int2 corner,
                                             PlaneRange planes) {
  using Real = typename Tile::Real;
  constexpr int lanes = Tile::lanes;
  extern __shared__ __align__(16) unsigned char shared[];
  const Extent cells = launch.step.lattice.cells;
  const int2 place = Tile::place(static_cast<int>(threadIdx.x));
  const int x = corner.x + (place.x - 1) * lanes, y = corner.y + place.y - 1;

  // A thread with no column of its own repeats one that is read anyway.
  ColumnReader<Tile, Solids> column(launch.step, launch.packs, min(x, cells.x),
                                    min(y, min(corner.y + Tile::height, cells.y)), planes);
  Exchange<Tile> exchange(shared, place);
  const auto send = [&](int z) {
    std::array<Populations<Real>, lanes> own;
    const auto moments = column.take(z);
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) own[lane] = rebuild(moments[lane]);
    exchange.send(own);
    asm volatile("bar.sync 0;" ::: "memory");  // Whole warps may come here from different loops.
    return own;
  };
  // Skipping the rest of a shared loop costs every thread a copy of its sums at each plane. Pairs
  // are bound by instructions, so their rim has a loop of its own; for single cells that is slower.
  // The vote tells the compiler that no warp is split.
  const bool only_sends = Tile::is_rim(place) || y >= cells.y;
  if (lanes == 2 && __any_sync(~0U, only_sends)) {
#pragma unroll 1
    for (int z = planes.begin - 1; z <= planes.end; ++z, exchange.swap_buffers()) send(z);
    return;
  }

  const OutputLap<Tile> out(launch.step.out, planes.begin);
  std::array<Moments<Real>, lanes> partial{};
  std::array<Layer<Real>, lanes> rising{};
#pragma unroll 1
  for (int z = planes.begin - 1; z <= planes.end; ++z, exchange.swap_buffers()) {
    const auto own = send(z);
    if (lanes == 1 && (only_sends || x >= cells.x)) continue;
    const auto arrived = exchange.receive(own);
    std::array<Moments<Real>, lanes> streamed;
    bool meets_wall = false;
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      const auto arriving = [&](int i) { return arrived[lane].f[i]; };
      streamed[lane] = finish_cell(partial[lane], arriving);
      partial[lane] = begin_cell(rising[lane], arriving);
      rising[lane] = rising_layer<Real>(arriving);
      const int block = column.block(lane);
      meets_wall = meets_wall || ((block & link_bits) != 0 && (block & block_bit({0, 0, 0})) == 0);
    }
    if (meets_wall) {
      const auto sent = exchange.recall(own);
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane) {
        if ((column.block(lane) & link_bits) == 0) continue;
        partial[lane] = bounce_back(partial[lane], [&](int i) {
          return (column.block(lane) & block_bit(direction(i))) != 0 ? sent[lane].f[i] : Real{0};
        });
      }
    }
    if (z > planes.begin && (lanes == 1 || x < cells.x))
      finish_plane<Tile, Solids>(launch, column, out, {x, y, z - 1}, streamed);
  }
}

// Most of a wind tunnel is far from any face or body. There a block skips the mask and all that
// goes with it, and runs as fast as in a periodic box.
template <class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::blocks_per_processor)
    march(const __grid_constant__ ColumnLaunch launch) {
  auto [x, y, planes] = launch.columns[static_cast<int>(blockIdx.x)];
  const int2 corner{Tile::is_ragged ? max(x - 1, 0) : x, y};
  await_previous_kernel();
  while (!planes.empty()) {
    const Stretch next = next_stretch(
        launch.step.lattice, {{corner.x, corner.y, planes.begin},
                              {corner.x + Tile::width, corner.y + Tile::height, planes.end}});
    if (next.is_open) {
      march_planes<Tile, false>(launch, corner, {planes.begin, next.end});
    } else {
      march_planes<Tile, true>(launch, corner, {planes.begin, next.end});
    }
    planes.begin = next.end;
    __syncthreads();
  }
}

}  // namespace spillway::lbm
