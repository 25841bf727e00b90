// Gives a row machine the reads of one input that differ only in their offset along x.
#pragma once

#include <cstring>

#include "kernels/pde/cpu_rows.hpp"
#include "kernels/pde/scheme.hpp"

namespace spillway::pde {

template <class Real>
class Line {
 public:
  Line(const Input& input, int dy, int dz)
      : input_(&input), bounds_(input.bounds), dy_(dy), dz_(dz) {
    for (int face = 0; face < 6; ++face) {
      const Program& value = input.faces->at(face);
      is_uniform_ = is_uniform_ && value.is_number();
      if (value.is_number()) faces_.at(face) = static_cast<Real>(value.value({}, 0));
    }
  }

  void add_read(int node, int dx) {
    reads_.emplace_back(node, dx);
    low_ = std::min(low_, dx), high_ = std::max(high_, dx);
  }

  [[nodiscard]] Place place() const { return input_->place; }
  [[nodiscard]] int plane_for(int z) const { return bounds_.z.stored_image(z + dz_); }

  // For rows of `count` cells from x on.
  void start(int x, int count, double time) {
    x_ = x, time_ = time;
    first_ = x + low_, end_ = x + count + high_;
    ghosts_.clear();
    for (int i = first_; i < end_; ++i) {
      if (i < 0 || i >= bounds_.x.cells) ghosts_.emplace_back(i, bounds_.x.image(i));
    }
    // Cell x starts a cache line.
    room_.resize(end_ - first_ + 128 / sizeof(Real));
    const auto address = reinterpret_cast<std::uintptr_t>(room_.data() - low_);
    padded_ = &room_[(64 - address % 64) / sizeof(Real)];
  }

  // `plane` is that of `plane_for(z)`.
  void enter_plane(const Real* plane, int z) {
    plane_ = plane, z_ = z + dz_;
    is_plain_ = ghosts_.empty() && !bounds_.z.is_beyond_fixed(z_);
  }

  // The row is read where it lies, unless some of it is beyond the grid.
  void feed(RowMachine& machine, int y) {
    y += dy_;
    const bool is_inside = y >= 0 && y < bounds_.y.cells;
    const Real* row = plane_ + Index{is_inside ? y : bounds_.y.image(y)} * bounds_.x.cells;
    const bool is_in_place = is_plain_ && (is_inside || !bounds_.y.is_beyond_fixed(y));
    const Real* own = is_in_place ? row + x_ : padded(row, y) - low_;
    for (const auto& [node, dx] : reads_) machine.set_read(node, own + dx);
  }

 private:
  [[gnu::noinline]] const Real* padded(const Real* row, int y) {
    const int inside = std::max(first_, 0), beyond = std::min(end_, bounds_.x.cells);
    std::memcpy(padded_ + (inside - first_), row + inside, (beyond - inside) * sizeof(Real));
    const bool beyond_y = bounds_.y.is_beyond_fixed(y), beyond_z = bounds_.z.is_beyond_fixed(z_);
    if (is_uniform_ && bounds_.sweep_axis == 2 && beyond_y) mirror_all(1, y);
    if (is_uniform_ && beyond_z) mirror_all(2, z_);
    if (is_uniform_ && bounds_.sweep_axis != 2 && beyond_y) mirror_all(1, y);
    for (int x = inside; x < beyond && !is_uniform_ && (beyond_y || beyond_z); ++x)
      padded_[x - first_] = input_->mirror(row[x], x, y, z_, time_);
    const auto on_face = [&](int face, int, int, int) { return faces_[face]; };
    for (const auto& [x, image] : ghosts_) {
      padded_[x - first_] = is_uniform_ ? bounds_.mirror(row[image], x, y, z_, on_face)
                                        : input_->mirror(row[image], x, y, z_, time_);
    }
    return padded_;
  }

  void mirror_all(int axis, int index) {
    const Axis across = bounds_[axis];
    const Real low = faces_[2 * axis], high = faces_[2 * axis + 1];
    for (Real& value : std::span(padded_, end_ - first_))
      value = across.mirror(value, index, [=](int side) { return side == 0 ? low : high; });
  }

  const Input* input_;
  Bounds bounds_;
  int dy_, dz_;
  int low_ = 0, high_ = 0;
  std::vector<std::pair<int, int>> reads_;  // The node, and its offset.
  bool is_uniform_ = true;                  // Whether each face has one value.
  std::array<Real, 6> faces_{};

  int x_ = 0, z_ = 0, first_ = 0, end_ = 0;
  double time_ = 0;
  std::vector<std::pair<int, int>> ghosts_;  // Each cell beyond the row's ends, and its image.
  const Real* plane_ = nullptr;
  bool is_plain_ = false;
  std::vector<Real> room_;
  Real* padded_ = nullptr;  // Cell `first_` of a copy of the row, with its ghosts.
};

}  // namespace spillway::pde
