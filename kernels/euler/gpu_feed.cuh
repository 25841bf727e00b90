// A block's tile, and how its planes get from the device's memory into shared memory.
#pragma once

#include "kernels/euler/stage.hpp"

namespace spillway::euler {

// A warp for each row. Rows are outermost in shared memory, so their number can be chosen at run
// time while every offset between neighbours stays a constant.
template <class Stage>
struct Tile {
  static constexpr int lanes = 32, most_rows = 16;
  static constexpr int rim = Stage::radius - 1;  // Cells beyond the outermost threads.
  static constexpr int width = lanes + 2 * rim, row_values = Stage::fields * width;
  static constexpr int slots = Stage::radius + 2;  // From plane z - 1 to z + radius.

  int rows;

  // The cells that a tile updates.
  static constexpr int cells_x = lanes - 2;
  [[nodiscard]] SPILLWAY_HD int cells_y() const { return rows - 2; }

  [[nodiscard]] SPILLWAY_HD int threads() const { return lanes * rows; }
  [[nodiscard]] SPILLWAY_HD int places() const { return width * (rows + 2 * rim); }
  [[nodiscard]] SPILLWAY_HD int plane_values() const { return Stage::fields * places(); }
  [[nodiscard]] SPILLWAY_HD int mail_values() const { return Stage::fields * lanes * (rows - 1); }
  [[nodiscard]] int shared_bytes() const {
    return (slots * plane_values() + mail_values()) * sizeof(typename Stage::Scalar) +
           places() * sizeof(int);
  }
};

// Into the L2 cache, which takes no registers.
template <int Fields, class Scalar>
__device__ __forceinline__ void prefetch(const Scalar* cell, int area) {
  SPILLWAY_UNROLL
  for (int f = 0; f < Fields; ++f) asm volatile("prefetch.global.L2 [%0];" ::"l"(cell + f * area));
}

// The places of a tile are numbered row by row. Those in the rows that it updates are inner, and
// there is a thread for each. The outer rows are left to the first and last warps, which have
// little else to do; nothing reads those rows of the oldest plane, so they need wait for nobody.
template <class Stage>
class Feed {
 public:
  using Scalar = typename Stage::Scalar;
  using State = std::array<Scalar, Stage::fields>;

  // The tile's first thread is at (x, y), and it updates the planes before `end`. All threads of
  // the block must call this.
  __device__ Feed(const Stage& stage, const Tile<Stage>& tile, int x, int y, int end, int* sources)
      : stage_(stage), tile_(tile), x_(x), y_(y), end_(end), sources_(sources) {
    const Bounds& bounds = stage.bounds;
    for (int i = thread(); i < tile.places(); i += tile.threads()) {
      const Cell at = place(i, 0);
      const int cell = bounds.image(1, at[1]).index * bounds.cells.x + bounds.image(0, at[0]).index;
      sources[i] = bounds.is_beyond(0, at[0]) || bounds.is_beyond(1, at[1]) ? ~cell : cell;
    }
    __syncthreads();
  }

  __device__ __forceinline__ void load_outer_rows(int z, Scalar* slot) const {
    const int row = thread() / Shape::lanes;
    if (row > 0 && row < tile_.rows - 1) return;
    const int first = row == 0 ? 0 : tile_.places() - outer_places;
#pragma unroll 1
    for (int i = thread() % Shape::lanes; i < outer_places; i += Shape::lanes) {
      store(fetch(first + i, z), first + i, z, slot);
    }
  }

  // In two halves, so that other work can hide the wait.
  [[nodiscard]] __device__ __forceinline__ State fetch_inner(int z) const {
    return has_inner_place() ? fetch(outer_places + thread(), z) : State{};
  }
  __device__ __forceinline__ void store_inner(const State& fetched, int z, Scalar* slot) const {
    if (has_inner_place()) store(fetched, outer_places + thread(), z, slot);
  }

 private:
  using Shape = Tile<Stage>;
  static constexpr int outer_places = Stage::radius * Shape::width;  // On each side.
  static_assert((Shape::most_rows - 2) * Shape::width <= Shape::most_rows * Shape::lanes);

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }

  [[nodiscard]] __device__ bool has_inner_place() const {
    return thread() < tile_.cells_y() * Shape::width;
  }

  // A tile may overhang the grid by more than its cells can reach.
  [[nodiscard]] __device__ Cell place(int i, int z) const {
    const Extent& n = stage_.bounds.cells;
    return {min(x_ - Shape::rim + i % Shape::width, n.x + Shape::rim),
            min(y_ - Shape::rim + i / Shape::width, n.y + Shape::rim), z};
  }

  [[nodiscard]] __device__ __forceinline__ State fetch(int i, int z) const {
    const Bounds& bounds = stage_.bounds;
    const int cell = sources_[i] < 0 ? ~sources_[i] : sources_[i];
    const int area = bounds.cells.x * bounds.cells.y;
    if (z + 1 < end_ + Stage::radius && !bounds.is_beyond(2, z + 1)) {
      prefetch<Stage::fields>(stage_.from[z + 1] + cell, area);
    }
    return read_cell<Stage::fields>(stage_.from[bounds.image(2, z).index] + cell, area);
  }

  __device__ __forceinline__ void store(const State& fetched, int i, int z, Scalar* slot) const {
    State w = to_primitive(stage_.gas, fetched);
    if (sources_[i] < 0 || stage_.bounds.is_beyond(2, z))
      stage_.bounds.carry_beyond(place(i, z), w);
    write_cell(w, slot + i / Shape::width * Shape::row_values + i % Shape::width, Shape::width);
  }

  const Stage& stage_;
  const Shape& tile_;
  int x_, y_, end_;
  // The cell of the grid that each place reads; inverted if the place is beyond a face.
  const int* sources_;
};

}  // namespace spillway::euler
