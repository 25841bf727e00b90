// A stage on one CPU thread, which marches a band of rows along z with all that it needs in cache.
#pragma once

#include <vector>

#include "kernels/euler/cpu_rows.hpp"

namespace spillway::euler {

template <class Stage>
class CpuMarcher {
 public:
  CpuMarcher(const Setup& setup, int band)
      : margin_{margin(setup, 0), margin(setup, 1), margin(setup, 2)},
        rows_{nullptr, round_up(setup.bounds.cells.x, lanes) + 2 * padding},
        plane_rows_(band + 2 * margin_[1]) {
    const int ring_rows = (margin_[2] > 0 ? slots : 1) * plane_rows_;
    // Lanes that overhang a row work on these ones.
    values_.assign(static_cast<std::size_t>(row_values()) * (ring_rows + 2 * band + 6), 1);
    int taken = ring_rows;
    const auto take = [&] { return values_.data() + padding + row_values() * taken++; };
    low_ = take(), high_ = take(), flux_ = take(), change_ = take();
    along_y_ = {take(), take()};
    for (int row = 0; row < band; ++row) along_z_.push_back({take(), take()});
  }
  CpuMarcher(const CpuMarcher&) = delete;
  CpuMarcher(CpuMarcher&&) noexcept = default;

  void march(const Stage& stage, int first_row, int end_row, PlaneRange planes) {
    rows_.stage = &stage;
    first_row_ = first_row;
    Index fallbacks = 0;
    Scalar highest_rate = 0;
    // The turns before the first plane fill the ring, and find the flux into that plane.
    for (int z = planes.begin - 2 * margin_[2]; z < planes.end; ++z) {
      for (int y = first_row - margin_[1]; y < end_row + margin_[1]; ++y) {
        rows_.read(y, z + margin_[2], margin_[0], row(y, z + margin_[2]));
      }
      if (z < planes.begin - 2) continue;
      const bool has_begun = z >= planes.begin;
      const auto count = [&](int found, int y, int plane) {
        if (y < end_row && planes.contains(plane) && stage.counts_fallbacks(plane)) {
          fallbacks += found;
        }
      };
      if (has_begun && margin_[1] > 0) {
        cross(1, first_row - 1, z, along_y_, Until::faces);
        count(cross(1, first_row, z, along_y_, Until::flux), first_row, z);
      }
      const Until until = has_begun ? Until::change : Until(z - planes.begin + 2);
      for (int y = first_row; y < end_row; ++y) {
        std::fill_n(change_ - padding, row_values(), 0);
        if (has_begun && margin_[0] > 0) count(cross_x(y, z), y, z);
        if (has_begun && margin_[1] > 0) count(cross(1, y + 1, z, along_y_, until), y + 1, z);
        if (margin_[2] > 0) count(cross(2, y, z + 1, along_z_[y - first_row], until), y, z + 1);
        if (has_begun) highest_rate = greater(highest_rate, rows_.finish(y, z, change_));
      }
    }
    stage.reduction.report(highest_rate, fallbacks);
  }

 private:
  using Scalar = typename Stage::Scalar;
  using Around = typename Rows<Stage>::Around;
  static constexpr int lanes = Rows<Stage>::lanes, reach = Rows<Stage>::reach;
  static constexpr int padding = 2 * lanes + 4, slots = Stage::radius + 2;

  // What a row leaves for the next one along an axis: its high faces, and the flux into it.
  struct Carry {
    Scalar *face, *flux;
  };

  // How far a row's work goes. The first two rows along an axis only fill the carry.
  enum class Until : std::uint8_t { faces, flux, change };

  // Along an axis where nothing varies, a cell stands for its own neighbours.
  static int margin(const Setup& setup, int axis) {
    return setup.gas.varies_along(axis) ? Stage::radius : 0;
  }

  [[nodiscard]] Index row_values() const { return Index{Stage::fields} * rows_.stride; }

  // In the ring of primitive planes.
  Scalar* row(int y, int z) {
    const int slot = margin_[2] > 0 ? wrap(z, slots) : 0;
    const int in_plane = margin_[1] > 0 ? y - first_row_ + margin_[1] : 0;
    return values_.data() + padding + (slot * plane_rows_ + in_plane) * row_values();
  }

  // From a cell of plane z to its neighbour along an axis. `direction` is 1 or -1.
  Index step_along(int axis, int direction, int z) {
    if (margin_[axis] == 0) return 0;
    if (axis == 2) return row(first_row_, z + direction) - row(first_row_, z);
    return direction * (axis == 0 ? 1 : row_values());
  }

  template <int Axis>
  Around around(int y, int z) {
    Around cells{Axis};
    for (int i = -reach; i <= reach; ++i) {
      cells.along[reach + i] = Axis == 2 ? row(y, z + i) : row(y, z) + i * step_along(Axis, 1, z);
    }
    for (int f = 0; f < Stage::fields; ++f) cells.offsets[f] = turned(Axis, f) * rows_.stride;
    for (int tangent = 0; tangent < 2; ++tangent) {
      const int other = (Axis + 1 + tangent) % 3;
      cells.beside[tangent] = {step_along(other, -1, z), step_along(other, 1, z)};
    }
    return cells;
  }

  // These two add one axis's fluxes to the change, and return the row's fallbacks.
  int cross_x(int y, int z) {
    const int n = rows_.stage->bounds.cells.x;
    const Around cells = around<0>(y, z);
    const int fallbacks = rows_.faces(cells, -1, n + 1, low_, high_);
    for (const int x : {0, n}) rows_.seal(0, x, 1, high_ + x - 1, low_ + x);
    rows_.fluxes(cells, n + 1, high_ - 1, low_, flux_);
    rows_.add(0, flux_, flux_ + 1, change_);
    return fallbacks;
  }

  // The change is that of the row before (y, z) along the axis.
  int cross(int axis, int y, int z, Carry& carry, Until until) {
    const int n = rows_.stage->bounds.cells.x;
    const Around cells = axis == 1 ? around<1>(y, z) : around<2>(y, z);
    const int fallbacks = rows_.faces(cells, 0, n, low_, high_);
    if (until >= Until::flux) {
      rows_.seal(axis, axis == 1 ? y : z, n, carry.face, low_);
      rows_.fluxes(cells, n, carry.face, low_, flux_);
    }
    if (until == Until::change) rows_.add(axis, carry.flux, flux_, change_);
    std::swap(carry.face, high_);
    std::swap(carry.flux, flux_);
    return fallbacks;
  }

  Cell margin_;
  Rows<Stage> rows_;
  int plane_rows_, first_row_ = 0;
  std::vector<Scalar> values_;
  Scalar *low_, *high_, *flux_, *change_;
  Carry along_y_;
  std::vector<Carry> along_z_;
};

}  // namespace spillway::euler
