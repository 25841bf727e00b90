// Rows whose length is no multiple of a pack. Their packs have no alignment in memory, so threads
// move single cells, side by side, and the packs exist only in shared memory and registers.
#pragma once

#include "kernels/common/extent.hpp"

namespace spillway::stencil {

// All tiles but the first start this many cells early, so that a pack ends where the row does.
SPILLWAY_HD int tile_shift(Extent cells, int lanes) { return round_up(cells.x, lanes) - cells.x; }

// The first tile must then not see the row's end.
inline bool can_shift_tiles(Extent cells, int lanes, int width) {
  return tile_shift(cells, lanes) != 0 && cells.x > width + lanes;
}

// Stores the packs of a group of threads, which lie side by side in one warp. `spare` is the
// thread's own place in a row of shared memory. `to` is the group's first cell, and only its first
// `end` cells are stored.
template <int Group, class Pack, class Real>
__device__ void store_ragged(const Pack& pack, Pack* spare, Real* to, int end) {
  const int member = static_cast<int>(threadIdx.x) % Group;
  const unsigned group = ~0U >> (32 - Group) << (threadIdx.x & (32 - Group));
  __syncwarp(group);
  *spare = pack;
  __syncwarp(group);
  const auto* cells = reinterpret_cast<const Real*>(spare - member);
  to += member;
  asm("" : "+l"(to));  // Else the compiler works out each address from scratch.
  __builtin_assume(__isGlobal(to));
#pragma unroll
  for (int lane = 0; lane < static_cast<int>(sizeof(Pack) / sizeof(Real)); ++lane) {
    const Real value = cells[lane * Group + member];
    if (lane * Group < end - member) to[lane * Group] = value;
  }
}

}  // namespace spillway::stencil
