// The engine always sweeps along its own z. To sweep along the user's x or y, that axis and z
// change places where a deck becomes a model, and again where results become files or messages.
#pragma once

#include <string>

#include "kernels/common/extent.hpp"

namespace spillway {

using Point = std::array<double, 3>;

// The swap is its own inverse, so each call converts in either direction.
class Axes {
 public:
  Axes() = default;
  explicit Axes(int sweep_axis) : sweep_axis_(sweep_axis) {}

  [[nodiscard]] bool are_swapped() const { return sweep_axis_ != 2; }

  int operator()(int axis) const {
    if (axis == 2) return sweep_axis_;
    return axis == sweep_axis_ ? 2 : axis;
  }
  template <class T>
  std::array<T, 3> operator()(std::array<T, 3> along) const {
    if (are_swapped()) std::swap(along.at(sweep_axis_), along[2]);
    return along;
  }
  Extent operator()(Extent n) const { return {n[(*this)(0)], n[(*this)(1)], n[(*this)(2)]}; }
  Box operator()(const Box& box) const { return {(*this)(box.low), (*this)(box.high)}; }
  // Faces count from x_min to z_max.
  [[nodiscard]] int face(int face) const { return 2 * (*this)(face / 2) + face % 2; }

  // A swap is a mirror, so it reverses moments, vorticity and angular velocities.
  [[nodiscard]] int handedness() const { return are_swapped() ? -1 : 1; }

  // These take the engine's axes, and speak of the user's.
  [[nodiscard]] char name(int axis) const { return "xyz"[(*this)(axis)]; }
  [[nodiscard]] std::string face_name(int face) const;
  // "1, 2, 3"
  [[nodiscard]] std::string text(const Point& point, int digits = 6) const;
  // "x = 1, y = 2, z = 3"
  [[nodiscard]] std::string labelled(const Point& point) const;

 private:
  int sweep_axis_ = 2;
};

}  // namespace spillway
