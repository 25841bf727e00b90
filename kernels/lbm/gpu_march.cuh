// The bulk GPU kernel. A block marches a tile with a one-cell rim along z, a thread to a column or
// two. Streaming in x and y goes through shared memory, streaming in z through registers.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/common/marches.hpp"
#include "kernels/lbm/gpu_column.cuh"
#include "kernels/lbm/gpu_exchange.cuh"
#include "kernels/lbm/streaming.hpp"
#include "kernels/lbm/stretch.hpp"

namespace spillway::lbm {

struct MarchLaunch {
  Step step;
  Marches marches;

  int packs;  // The cells of a plane, over the lanes of a thread.
};

// Collides a thread's cells in plane z, and stores them. What a solid cell gets does not matter.
template <class Tile, bool Solids, class Column>
__device__ __forceinline__ void finish_plane(
    const MarchLaunch& launch, const Column& column, const RingLap<typename Tile::Words>& out,
    int3 at, const std::array<Moments<typename Tile::Real>, Tile::lanes>& streamed) {
  using Storage = typename Tile::Storage;
  using Real = typename Tile::Real;
  using Words = typename Tile::Words;
  const Lattice& lattice = launch.step.lattice;
  const Fluid<Real>& fluid = lattice.fluid<Real>();
  const auto is_wet = [&](int lane) { return (column.block(lane) & block_bit({0, 0, -1})) == 0; };
  if (!is_wet(0) && !is_wet(Tile::lanes - 1)) return;

  typename Storage::Word words[Tile::lanes][Storage::words];
  bool failed[Tile::lanes];
#pragma unroll
  for (int lane = 0; lane < Tile::lanes; ++lane) {
    Real tau = fluid.tau, keep = fluid.keep;
    if (Solids && lattice.sponge.present) {
      damp<Real>(
          lattice.damping(0, at.x + lane) + (lattice.damping(1, at.y) + lattice.damping(2, at.z)),
          tau, keep);
    }
    const Moments<Real> m = collide(streamed[lane], fluid, tau, keep);
    failed[lane] = !Storage::encode(m, words[lane], lattice.quanta) && is_wet(lane);
  }
  Words* to = out[at.z] + column.pack();
#pragma unroll
  for (int k = 0; k < Storage::words; ++k, to += launch.packs) {
    Words pack;
#pragma unroll
    for (int lane = 0; lane < Tile::lanes; ++lane) pack.at[lane] = words[lane][k];
    *to = pack;
  }
  if (failed[0] || failed[Tile::lanes - 1])
    launch.step.fault.report(lattice.cells, at.z,
                             column.pack() * Tile::lanes + (failed[0] ? 0 : 1));
}

// `corner` is the tile's first cell.
template <class Tile, bool Solids>
__device__ __forceinline__ void march_planes(const MarchLaunch& launch, int2 corner,
                                             PlaneRange planes) {
  using Real = typename Tile::Real;
  constexpr int lanes = Tile::lanes;
  extern __shared__ __align__(16) unsigned char shared[];
  const Extent cells = launch.step.lattice.cells;
  const int2 place = Tile::place(static_cast<int>(threadIdx.x));
  const int x = corner.x + (place.x - 1) * lanes, y = corner.y + place.y - 1;
  const bool owner = place.x >= 1 && place.x <= Tile::across && place.y >= 1 &&
                     place.y <= Tile::height && x < cells.x && y < cells.y;

  // A thread with no column of its own repeats one that is read anyway.
  ColumnReader<typename Tile::Storage, lanes, Solids> column(
      launch.step, launch.packs, min(x, cells.x), min(y, min(corner.y + Tile::height, cells.y)),
      planes);
  const RingLap<typename Tile::Words> out(launch.step.out, planes.begin);
  Exchange<Tile> exchange(shared, place);
  std::array<Moments<Real>, lanes> partial{};
  std::array<Layer<Real>, lanes> rising{};
  constexpr int unroll = lanes == 2 && !Solids ? 2 : 1;
#pragma unroll unroll
  for (int z = planes.begin - 1; z <= planes.end; ++z, exchange.swap_buffers()) {
    std::array<Populations<Real>, lanes> own;
    const auto moments = column.take(z);
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) own[lane] = rebuild(moments[lane]);
    exchange.send(own);
    __syncthreads();
    if (!owner) continue;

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
    if (z > planes.begin) finish_plane<Tile, Solids>(launch, column, out, {x, y, z - 1}, streamed);
  }
}

// Most of a wind tunnel is far from any face or body. There the march skips the mask and all that
// goes with it, and runs as fast as in a periodic box.
template <class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::blocks_per_processor)
    march(const __grid_constant__ MarchLaunch launch) {
  auto [x, y, planes] = launch.marches[static_cast<int>(blockIdx.x)];
  const int2 corner{x, y};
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
