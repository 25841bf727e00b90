// A block's tile, and how its planes get from the device's memory into shared memory.
#pragma once

#include "kernels/euler/stage.hpp"

namespace spillway::euler {

// A warp for each row. Rows are outermost in shared memory, so their number can be chosen at run
// time while every offset between neighbours stays a constant.
template <class Stage>
struct Tile {
  static constexpr int lanes = 32;
  // More rows waste less on the rim, but leave each thread fewer registers.
  static constexpr bool is_light = sizeof(typename Stage::Scalar) == 4 && Stage::radius == 2;
  static constexpr int most_rows = is_light ? 24 : 16;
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

// Into the L2 cache, which takes no registers. The threads of a row share out its fields.
template <int Fields, class Scalar>
__device__ __forceinline__ void prefetch(const Scalar* cell, int area) {
  asm volatile(
      "prefetch.global.L2 [%0];" ::"l"(cell + static_cast<int>(threadIdx.x % Fields) * area));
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
      : stage_(stage), tile_(tile), corner_{x, y}, end_(end), sources_(sources) {
    const Bounds& bounds = stage.bounds;
    for (int i = thread(); i < tile.places(); i += tile.threads()) {
      const Cell at = place(bounds.cells, corner_, i / Shape::width, i % Shape::width, 0);
      const int cell = bounds.image(1, at[1]).index * bounds.cells.x + bounds.image(0, at[0]).index;
      sources[i] = bounds.is_beyond(0, at[0]) || bounds.is_beyond(1, at[1]) ? ~cell : cell;
    }
    __syncthreads();
    if (Shape::is_light) inner_ = find_inner_route();
  }

  // Comes before the other calls for plane z. A light stage has the registers to remember what
  // they need.
  __device__ __forceinline__ void turn_to(int z) {
    if (Shape::is_light) planes_ = find_planes(z);
  }

  __device__ __forceinline__ void load_outer_rows(int row, int z, Scalar* slot) const {
    if (row > 0 && row < tile_.rows - 1) return;
    constexpr int rounds = divide_up(outer_places, Shape::lanes);
    const int first = row == 0 ? 0 : tile_.places() - outer_places;
    Route routes[rounds];
    State fetched[rounds];
    SPILLWAY_UNROLL
    for (int i = 0; i < rounds; ++i) {
      routes[i] = route(first + min(i * Shape::lanes + thread() % Shape::lanes, outer_places - 1));
      fetched[i] = fetch(routes[i], z);
    }
    SPILLWAY_UNROLL
    for (int i = 0; i < rounds; ++i) {
      if (i * Shape::lanes + thread() % Shape::lanes < outer_places)
        store(fetched[i], routes[i], z, slot);
    }
  }

  // In two halves, so that other work can hide the wait.
  [[nodiscard]] __device__ __forceinline__ State fetch_inner(int z) const {
    return fetch(inner_route(), z);
  }
  __device__ __forceinline__ void store_inner(const State& fetched, int z, Scalar* slot) const {
    if (thread() < tile_.cells_y() * Shape::width) store(fetched, inner_route(), z, slot);
  }

 private:
  using Shape = Tile<Stage>;
  static constexpr int outer_places = Stage::radius * Shape::width;  // On each side.
  static_assert((Shape::most_rows - 2) * Shape::width <= Shape::most_rows * Shape::lanes);

  struct Route {
    int from;  // As in `sources_`.
    int to;    // A value of the slot.
  };

  struct Planes {
    const Scalar *read, *next;
  };

  __device__ static int thread() { return static_cast<int>(threadIdx.x); }

  [[nodiscard]] __device__ Route route(int i) const {
    return {sources_[i], i / Shape::width * Shape::row_values + i % Shape::width};
  }

  // A thread that has no inner place reads the last one.
  [[nodiscard]] __device__ Route find_inner_route() const {
    return route(min(outer_places + thread(), tile_.places() - outer_places - 1));
  }
  [[nodiscard]] __device__ Route inner_route() const {
    return Shape::is_light ? inner_ : find_inner_route();
  }

  [[nodiscard]] __device__ __forceinline__ Planes find_planes(int z) const {
    const Bounds& bounds = stage_.bounds;
    const Scalar* plane = stage_.from[bounds.is_beyond(2, z) ? bounds.image(2, z).index : z];
    const bool has_next = z + 1 < end_ + Stage::radius && !bounds.is_beyond(2, z + 1);
    return {plane, has_next ? stage_.from[z + 1] : plane};
  }

  // A tile may overhang the grid by more than its cells can reach.
  __device__ static Cell place(const Extent& n, int2 corner, int row, int column, int z) {
    return {min(corner.x - Shape::rim + column, n.x + Shape::rim),
            min(corner.y - Shape::rim + row, n.y + Shape::rim), z};
  }

  [[nodiscard]] __device__ __forceinline__ State fetch(Route route, int z) const {
    const Bounds& bounds = stage_.bounds;
    const int cell = route.from < 0 ? ~route.from : route.from;
    const int area = bounds.cells.x * bounds.cells.y;
    const Planes planes = Shape::is_light ? planes_ : find_planes(z);
    prefetch<Stage::fields>(planes.next + cell, area);
    return read_cell<Stage::fields>(planes.read + cell, area);
  }

  __device__ __forceinline__ void store(const State& fetched, Route route, int z,
                                        Scalar* slot) const {
    write_cell(to_primitive(stage_.gas, fetched), slot + route.to, Shape::width);
    if (route.from < 0 || stage_.bounds.is_beyond(2, z))
      carry_beyond(stage_.bounds, corner_, z, route.to, slot);
  }

  // Its long code stays out of the way of the usual cells.
  __device__ __noinline__ static void carry_beyond(const Bounds& bounds, int2 corner, int z, int to,
                                                   Scalar* slot) {
    State w = read_cell<Stage::fields>(slot + to, Shape::width);
    bounds.carry_beyond(
        place(bounds.cells, corner, to / Shape::row_values, to % Shape::row_values, z), w);
    write_cell(w, slot + to, Shape::width);
  }

  const Stage& stage_;
  const Shape& tile_;
  int2 corner_;
  int end_;
  // The cell of the grid that each place reads; inverted if the place is beyond a face.
  const int* sources_;
  Route inner_{};
  Planes planes_{};
};

}  // namespace spillway::euler
