// A stage in one kernel. A block marches a tile along z, and no face's state or flux reaches
// memory.
//
// Shared memory holds a ring of the tile's planes as primitive variables. Each thread has a column
// of cells, and finds the flux through one face of each along each axis. It gets the state on the
// face's other side, and the opposite face's flux, by a shuffle along x, through shared memory
// along y, and from its own last plane along z. The outermost threads only serve their neighbours.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/common/tile_columns.hpp"
#include "kernels/euler/flux.hpp"
#include "kernels/euler/gpu_feed.cuh"
#include "kernels/euler/reconstruction.hpp"

namespace spillway::euler {

template <class Stage>
struct ColumnLaunch {
  Stage stage;
  Tile<Stage> tile;
  TileColumns columns;
};

// `Simple` gas has three dimensions, and no gravity or viscosity.
template <class Stage, bool Simple>
class Column {
 public:
  using Scalar = typename Stage::Scalar;

  __device__ Column(const ColumnLaunch<Stage>& launch, const TileColumn& column, Scalar* shared)
      : stage_(launch.stage),
        tile_(launch.tile),
        planes_(column.planes),
        lane_(static_cast<int>(threadIdx.x) % Shape::lanes),
        row_(warp_index()),
        x_(column.x - 1 + lane_),
        y_(column.y - 1 + row_),
        area_(static_cast<int>(stage_.bounds.cells.area())),
        ring_(shared),
        mail_(shared + Shape::slots * tile_.plane_values()),
        feed_(stage_, tile_, x_ - lane_, y_ - row_, planes_.end,
              reinterpret_cast<int*>(mail_ + tile_.mail_values())) {
    SPILLWAY_UNROLL
    for (int i = 0; i < Shape::slots; ++i) slots_[i] = is_flat() ? 0 : i * tile_.plane_values();
  }

  __device__ __forceinline__ void march() {
    const Extent& n = stage_.bounds.cells;
    const bool row_is_updated = row_ > 0 && row_ < tile_.rows - 1 && y_ < n.y;
    is_updated_ = row_is_updated && lane_ > 0 && lane_ < Shape::lanes - 1 && x_ < n.x;

    // The turns before the first plane fill the ring, and find the flux into that plane.
    for (int z = planes_.begin - 2 * Stage::radius; z < planes_.end; ++z) {
      const bool has_begun = z >= planes_.begin;
      const bool crosses_y = has_begun && varies_along(1) && y_ <= n.y;
      const int coming = z + Stage::radius;
      const bool loads = coming == 0 || !is_flat();
      Scalar* slot = ring_ + slots_[Shape::slots - 1];
      State change{}, y_flux, fetched;
      if (loads) feed_.turn_to(coming);
      if (loads) feed_.load_outer_rows(row_, coming, slot);
      if (has_begun && row_is_updated && varies_along(0)) cross_x(z, change);
      if (crosses_y) y_flux = post_y_face(z);
      if (loads) fetched = feed_.fetch_inner(coming);
      __syncthreads();
      if (crosses_y && row_ > 0) y_flux = post_y_flux(y_flux);
      if (loads) feed_.store_inner(fetched, coming, slot);
      __syncthreads();
      if (z >= planes_.begin - 2) {
        seeks_shock_ = __any_sync(~0U, may_be_in_shock<Scalar>(cells<2, 1>()));
      }
      if (row_is_updated) {
        if (crosses_y) add<1>(y_flux, read_cell<fields>(mailbox(row_), Shape::lanes), change);
        if (z >= planes_.begin - 2 && !is_flat()) cross_z(z, change);
        if (has_begun && is_updated_) finish(z, change);
      }
      turn_ring();
    }
    stage_.reduction.report(highest_rate_, fallbacks_);
  }

 private:
  using Shape = Tile<Stage>;
  static constexpr int fields = Stage::fields;
  using State = std::array<Scalar, fields>;

  // The cells around this thread's cell, `Ahead` planes on, in the frame of an axis.
  template <int Axis, int Ahead = 0>
  [[nodiscard]] __device__ __forceinline__ auto cells() const {
    const Scalar* own = ring_ + (row_ + Shape::rim) * Shape::row_values + lane_ + Shape::rim;
    return [this, own](int f, int i, int j = 0, int k = 0) {
      const int dx = Axis == 0 ? i : Axis == 1 ? k : j;
      const int dy = Axis == 0 ? j : Axis == 1 ? i : k;
      const int dz = Axis == 0 ? k : Axis == 1 ? j : i;
      return own[slots_[1 + Ahead + dz] + dy * Shape::row_values + turned(Axis, f) * Shape::width +
                 dx];
    };
  }

  template <int Axis, int Ahead = 0>
  __device__ __forceinline__ Faces<Scalar, fields> faces(int z) {
    const auto found =
        reconstruct<Stage::radius, Scalar, fields>(stage_.gas, cells<Axis, Ahead>(), seeks_shock_);
    if (!found.is_high_order && is_updated_ && z >= planes_.begin && z < planes_.end &&
        stage_.counts_fallbacks(z)) {
      ++fallbacks_;
    }
    return found;
  }

  // Through the face below cell i of an axis.
  template <int Axis, int Ahead = 0>
  [[nodiscard]] __device__ __forceinline__ State flux(int i, State left, State right) const {
    if (!Simple && stage_.has_gravity && stage_.bounds.bears_weight(Axis, i)) {
      if (i == 0) left = mirrored(right);
      right = mirrored(left);
    }
    // Smooth gas gets a copy of its own, which the compiler need not break up at the tests.
    const auto around = cells<Axis, Ahead>();
    State flux = __builtin_expect(seeks_shock_, false)
                     ? shock_stable_flux(stage_.gas, left, right, around, true)
                     : shock_stable_flux(stage_.gas, left, right, around, false);
    if (!Simple && stage_.gas.viscosity > 0) add_diffusion(stage_.gas, Axis, around, flux);
    return flux;
  }

  template <int Axis>
  __device__ __forceinline__ void add(const State& low, const State& high, State& change) const {
    SPILLWAY_UNROLL
    for (int f = 0; f < fields; ++f) {
      change[turned(Axis, f)] = stage_.with_fluxes(change[turned(Axis, f)], Axis, low[f], high[f]);
    }
  }

  __device__ __forceinline__ void cross_x(int z, State& change) {
    const auto own = faces<0>(z);
    State left, high;
    SPILLWAY_UNROLL
    for (int f = 0; f < fields; ++f) left[f] = __shfl_up_sync(~0U, own.high[f], 1);
    const State low = flux<0>(x_, left, own.low);
    SPILLWAY_UNROLL
    for (int f = 0; f < fields; ++f) high[f] = __shfl_down_sync(~0U, low[f], 1);
    add<0>(low, high, change);
  }

  // The face above a row has one box. The row posts its state there, and the next row answers with
  // the flux.
  [[nodiscard]] __device__ Scalar* mailbox(int row) const {
    return mail_ + row * fields * Shape::lanes + lane_;
  }

  __device__ __forceinline__ State post_y_face(int z) {
    const auto own = faces<1>(z);
    if (row_ < tile_.rows - 1) write_cell(own.high, mailbox(row_), Shape::lanes);
    return own.low;
  }

  __device__ __forceinline__ State post_y_flux(const State& own_low) {
    const State low = flux<1>(y_, read_cell<fields>(mailbox(row_ - 1), Shape::lanes), own_low);
    write_cell(low, mailbox(row_ - 1), Shape::lanes);
    return low;
  }

  __device__ __forceinline__ void cross_z(int z, State& change) {
    const auto next = faces<2, 1>(z + 1);
    if (z >= planes_.begin - 1) {
      const State high = flux<2, 1>(z + 1, z_face_, next.low);
      add<2>(z_flux_, high, change);
      z_flux_ = high;
    }
    z_face_ = next.high;
  }

  __device__ __forceinline__ void finish(int z, const State& change) {
    const int cell = y_ * stage_.bounds.cells.x + x_;
    const State own = read_cell<fields>(stage_.from[z] + cell, area_);
    const State first = read_cell<fields>(stage_.start[z] + cell, area_);
    prefetch<fields>(stage_.start[min(z + 1, planes_.end - 1)] + cell, area_);
    const State next = stage_.updated(own, first, change);
    write_cell(next, stage_.to[z] + cell, area_);
    if (!stage_.is_last) return;
    const Scalar rate = stage_.checked_rate(next);
    if (rate < 0) stage_.fault.report(stage_.bounds.cells, z, cell);
    highest_rate_ = greater(highest_rate_, rate);
  }

  __device__ __forceinline__ void turn_ring() {
    const int oldest = slots_[0];
    SPILLWAY_UNROLL
    for (int i = 1; i < Shape::slots; ++i) slots_[i - 1] = slots_[i];
    slots_[Shape::slots - 1] = oldest;
  }

  [[nodiscard]] __device__ bool varies_along(int axis) const {
    return Simple || stage_.gas.varies_along(axis);
  }

  // The grid's one plane then stands for its neighbours too.
  [[nodiscard]] __device__ bool is_flat() const { return !varies_along(2); }

  const Stage& stage_;
  const Shape& tile_;
  PlaneRange planes_;
  int lane_, row_, x_, y_, area_;
  Scalar *ring_, *mail_;
  Feed<Stage> feed_;
  int slots_[Shape::slots];  // Where planes z - 1 and on begin in the ring.
  bool is_updated_ = false;
  // Whether this row of the plane whose faces come next may hold a shock. Asking once for all three
  // axes keeps the cost of shocks away from smooth gas.
  bool seeks_shock_ = false;
  State z_face_{}, z_flux_{};  // The state below the face above plane z, and the flux into plane z.
  Scalar highest_rate_ = 0;
  int fallbacks_ = 0;
};

template <class Stage, bool Simple>
__global__ void __launch_bounds__(Tile<Stage>::lanes* Tile<Stage>::most_rows)
    march_tile(const __grid_constant__ ColumnLaunch<Stage> launch) {
  extern __shared__ double shared[];
  Column<Stage, Simple> column(launch, launch.columns[static_cast<int>(blockIdx.x)],
                               reinterpret_cast<typename Stage::Scalar*>(shared));
  await_previous_kernel();
  column.march();
}

}  // namespace spillway::euler
