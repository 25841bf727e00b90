// The tiled GPU kernel. A block marches a tile along z. Neighbours in x and y come from shared
// memory, neighbours in z from registers.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/common/tile_columns.hpp"
#include "kernels/stencil/gpu_feed.cuh"

namespace spillway::stencil {

template <class Stencil>
struct ColumnLaunch {
  Step<Stencil> step;
  TileColumns columns;
};

// One thread's pack of cells, and what it remembers of the planes that have passed.
template <class Tile>
class Column {
 public:
  using Stencil = typename Tile::Stencil;
  using Real = typename Tile::Real;
  using Pack = typename Tile::Pack;

  // The tile's cells end at `x_end`.
  __device__ Column(const Step<Stencil>& step, int x, int y, int x_end, int first_plane)
      : step_(step),
        cells_left_(x_end - x),
        out_(step.rings[next_ring], first_plane),
        cell_(y * step.bounds.cells.x + x),
        place_(Tile::place(threadIdx.x % Tile::columns, threadIdx.x / Tile::columns)),
        at_low_face_(x == 0 && !step.bounds.is_periodic(0)),
        at_high_face_(x + lanes == step.bounds.cells.x && !step.bounds.is_periodic(0)),
        taper_y_(step.stencil.taper(1, y)) {
    for (int k = 0; k < span; ++k) negated_rows_ |= int{step.image(1, y + k - radius).negated} << k;
    SPILLWAY_UNROLL
    for (int l = 0; l < lanes; ++l) taper_x_.lane[l] = step.stencil.taper(0, x + l);
  }

  // Takes in plane z. Only a plane that will be updated comes with its rim.
  __device__ void push(const Pack* stage, int z, bool has_rim) {
    SPILLWAY_UNROLL
    for (int i = 0; i < Stencil::around; ++i) {
      shift(along_z_[i]);
      along_z_[i][span - 1] = stage[i * Tile::rimmed + place_];
    }
    shift(across_);
    if (has_rim) {
      across_[radius] = across(stage);
    } else if (step_.image(2, z).negated) {
      negate(along_z_[0][span - 1]);
    }
  }

  // Writes plane z, which lies one radius below the last one taken in.
  __device__ void update(const Pack* stage, Pack* spare, int z) {
    std::array<Pack, Stencil::own> own_packs;
    SPILLWAY_UNROLL
    for (int i = 0; i != Stencil::own; ++i) own_packs[i] = stage[Tile::own_place(i, threadIdx.x)];
    const Real taper_yz = taper_y_ * step_.stencil.taper(2, z);
    Pack result;
    int unsound = -1;
    SPILLWAY_UNROLL
    for (int l = lanes - 1; l >= 0; --l) {
      const auto at = [&](int i, int, int offset) { return along_z_[i][radius + offset].lane[l]; };
      const auto own = [&](int i) { return own_packs[i].lane[l]; };
      const Real value =
          step_.stencil.next(across_[0].lane[l], at, own, taper_x_.lane[l] * taper_yz);
      result.lane[l] = without_dust(value);
      if (!is_sound(value)) unsound = l;
    }
    Real* to = out_.take<Real>(step_.rings[next_ring]) + cell_;
    if constexpr (Tile::is_ragged) {
      const int before = static_cast<int>(threadIdx.x) % Tile::group * lanes;
      store_ragged<Tile::group>(result, spare, to - before, before + cells_left_);
      if (unsound >= cells_left_) return;
    } else {
      *reinterpret_cast<Pack*>(to) = result;
    }
    if (unsound >= 0) step_.fault.report(step_.bounds.cells, z, cell_ + unsound);
  }

 private:
  static constexpr int lanes = Tile::lanes, radius = Tile::radius, span = 2 * radius + 1;

  template <int Count>
  __device__ static void shift(Pack (&queue)[Count]) {
    SPILLWAY_UNROLL
    for (int k = 0; k + 1 < Count; ++k) queue[k] = queue[k + 1];
  }

  __device__ static void negate(Pack& pack) {
    SPILLWAY_UNROLL
    for (Real& value : pack.lane) value = -value;
  }

  // `line` is the thread's pack between its two neighbours.
  __device__ void mirror_at_faces(Real (&line)[3 * lanes], bool is_solution) const {
    constexpr int first = lanes, last = 2 * lanes - 1, gap = Stencil::mirror_gap;
    const auto image = [&](int side, Real value) {
      return is_solution && step_.bounds.is_odd(0, side) ? -value : value;
    };
    SPILLWAY_UNROLL
    for (int k = 1; k <= radius; ++k) {
      if (at_low_face_) line[first - k] = image(0, line[first + k - gap]);
      if (at_high_face_) line[last + k] = image(1, line[last - k + gap]);
    }
  }

  __device__ Pack across(const Pack* stage) const {
    Real along_x[Stencil::around][3 * lanes];
    Pack along_y[Stencil::around][span];
    SPILLWAY_UNROLL
    for (int i = 0; i < Stencil::around; ++i) {
      const Pack* here = stage + i * Tile::rimmed + place_;
      const Pack line[3] = {here[-1], along_z_[i][span - 1], here[1]};
      SPILLWAY_UNROLL
      for (int l = 0; l < 3 * lanes; ++l) along_x[i][l] = line[l / lanes].lane[l % lanes];
      mirror_at_faces(along_x[i], i == 0);
      SPILLWAY_UNROLL
      for (int k = 0; k < span; ++k) {
        along_y[i][k] = k == radius ? line[1] : here[(k - radius) * Tile::pitch];
      }
    }
    if (negated_rows_ != 0) {
      SPILLWAY_UNROLL
      for (int k = 0; k < span; ++k) {
        if (k != radius && (negated_rows_ >> k & 1) != 0) negate(along_y[0][k]);
      }
    }
    Pack result;
    SPILLWAY_UNROLL
    for (int l = 0; l < lanes; ++l) {
      result.lane[l] = step_.stencil.across([&](int i, int axis, int offset) {
        return axis == 0 ? along_x[i][lanes + l + offset] : along_y[i][radius + offset].lane[l];
      });
    }
    return result;
  }

  const Step<Stencil>& step_;
  int cells_left_;
  Cursor out_;
  int cell_, place_;
  bool at_low_face_, at_high_face_;
  int negated_rows_ = 0;
  Real taper_y_;
  Pack taper_x_;
  Pack along_z_[Stencil::around][span] = {};
  Pack across_[radius + 1] = {};
};

template <class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::least_blocks)
    march(const __grid_constant__ ColumnLaunch<typename Tile::Stencil> launch) {
  extern __shared__ uint4 queue[];
  const auto [first_x, y0, planes] = launch.columns[static_cast<int>(blockIdx.x)];
  const Extent cells = launch.step.bounds.cells;
  const int shift = Tile::is_ragged ? tile_shift(cells, Tile::lanes) : 0;
  const int x0 = max(first_x - shift, 0);
  const int x = x0 + static_cast<int>(threadIdx.x) % Tile::columns * Tile::lanes;
  const int y = y0 + static_cast<int>(threadIdx.x) / Tile::columns;
  const bool inside = Tile::takes_part(cells, x0, y0);
  auto* packs = reinterpret_cast<typename Tile::Pack*>(queue);
  Feed<Tile> feed(launch.step, packs, x0, y0, planes);
  Column<Tile> column(launch.step, x, y, min(first_x - shift + Tile::width, cells.x), planes.begin);

  await_previous_kernel();
  feed.start();
  for (int z = planes.begin - Tile::radius; z < planes.end + Tile::radius; ++z) {
    const auto* stage = feed.take();
    // Idle threads push too: under a condition, the compiler would copy each queue three times.
    column.push(stage, z, planes.contains(z));
    if (inside && z - Tile::radius >= planes.begin)
      column.update(stage, packs + Tile::queue_packs + threadIdx.x, z - Tile::radius);
  }
}

}  // namespace spillway::stencil
