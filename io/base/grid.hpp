// Where a grid's cells lie in space.
#pragma once

#include "io/base/axes.hpp"

namespace spillway {

struct Grid {
  Extent cells;
  Point spacing{1, 1, 1};
  Point origin{};  // The low corner of the first cell.
  Axes axes;       // How these axes differ from the user's.

  [[nodiscard]] Grid in_users_axes() const { return {axes(cells), axes(spacing), axes(origin)}; }

  // The centre of cell i along an axis; i may be fractional.
  [[nodiscard]] double centre(int axis, double i) const {
    return origin.at(axis) + (i + 0.5) * spacing.at(axis);
  }
  [[nodiscard]] Point centre(double i, double j, double k) const {
    return {centre(0, i), centre(1, j), centre(2, k)};
  }
  [[nodiscard]] double far_face(int axis) const {
    return origin.at(axis) + cells[axis] * spacing.at(axis);
  }
};

}  // namespace spillway
