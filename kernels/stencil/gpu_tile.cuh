// A block's tile, and how it lies in shared memory.
#pragma once

#include "kernels/stencil/gpu_ragged.cuh"
#include "kernels/stencil/star.hpp"

namespace spillway::stencil {

// A block has `Columns` x `Rows` threads, each with a pack of `Lanes` cells along x. Shared memory
// is a queue of `Stages`. One stage holds a plane of each around-ring with its rim, and the plane
// of each own-ring that lies one radius lower: the one that this plane completes.
template <class Physics, int Lanes, int Columns, int Rows, int Stages, int Blocks,
          bool Ragged = false>
struct Tile {
  using Stencil = Physics;
  using Real = typename Stencil::Real;
  static constexpr int lanes = Lanes, columns = Columns, rows = Rows, stages = Stages;
  static constexpr int radius = Stencil::radius, width = Lanes * Columns, threads = Columns * Rows;
  static constexpr bool is_ragged = Ragged;  // See gpu_ragged.cuh.
  static constexpr int group = std::min(Columns, 32);
  static_assert(radius <= Lanes, "the rim along x is one pack");

  struct alignas(std::min<int>(16, Lanes * sizeof(Real))) Pack {
    Real lane[Lanes];
  };

  static constexpr int least_blocks = Blocks;  // On a multiprocessor; it limits the registers.

  // In packs.
  static constexpr int pitch = Columns + 2, rimmed = pitch * (Rows + 2 * radius);
  static constexpr int stage_packs = Stencil::around * rimmed + Stencil::own * threads;
  static constexpr int queue_packs = Stages * stage_packs;
  static constexpr int shared_bytes = (queue_packs + (Ragged ? threads : 0)) * int{sizeof(Pack)};

  __device__ static int place(int column, int row) { return (row + radius) * pitch + column + 1; }
  __device__ static int own_place(int i, int thread) {
    return Stencil::around * rimmed + i * threads + thread;
  }

  // Whether this thread has cells to update, or helps to store those of its ragged row.
  __device__ static bool takes_part(Extent cells, int x0, int y0) {
    const int thread = static_cast<int>(threadIdx.x);
    return (Ragged || x0 + thread % Columns * Lanes < cells.x) && y0 + thread / Columns < cells.y;
  }

  // Packs must not straddle the end of a row.
  static bool suits(Extent cells) {
    if (Ragged) return can_shift_tiles(cells, Lanes, width);
    return cells.x % Lanes == 0 && cells.x >= 2 * Lanes;
  }
};

// Steps through a ring's planes without a division for each.
class Cursor {
 public:
  Cursor() = default;
  __device__ Cursor(const RingView& ring, int z) : slot_(ring.slot_of(z)) {}

  template <class Real>
  __device__ Real* take(const RingView& ring) {
    Real* plane = ring.slot<Real>(slot_);
    slot_ = ring.slot_after(slot_);
    return plane;
  }

 private:
  int slot_ = 0;
};

}  // namespace spillway::stencil
