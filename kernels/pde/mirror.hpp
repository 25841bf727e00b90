// What a read beyond the grid gives: a sample inside it, and what the faces make of that.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway::pde {

enum class Face : std::uint8_t { periodic, zero_gradient, fixed };

// One field along one axis. Samples that are staggered start on the low face, and the high face is
// sample `cells`, which is not stored.
struct Axis {
  int cells = 1;
  Face low = Face::periodic, high = Face::periodic;
  bool is_staggered = false;

  [[nodiscard]] SPILLWAY_HD constexpr bool is_periodic() const { return low == Face::periodic; }
  // Whether sample 0 is the low face's value.
  [[nodiscard]] SPILLWAY_HD constexpr bool is_pinned() const {
    return is_staggered && !is_periodic();
  }
  [[nodiscard]] SPILLWAY_HD constexpr bool is_beyond(int i) const {
    return !is_periodic() && (i < 0 || i >= cells);
  }
  [[nodiscard]] SPILLWAY_HD constexpr bool is_beyond_fixed(int i) const {
    return (low == Face::fixed && i < 0) || (high == Face::fixed && i >= cells);
  }

  // The index that formulas see.
  [[nodiscard]] SPILLWAY_HD constexpr int place(int i) const {
    return is_periodic() ? wrap(i, cells) : i;
  }

  // The sample from which sample i follows.
  [[nodiscard]] SPILLWAY_HD constexpr int image(int i) const {
    if (!is_beyond(i)) return place(i);
    const int mirrored = (i < 0 ? 0 : 2 * cells) - i - (is_staggered ? 0 : 1);
    if (mirrored < 0) return 0;
    return mirrored < cells ? mirrored : cells - 1;
  }

  // The same along z, where the rings hold the ghosts of a periodic grid.
  [[nodiscard]] SPILLWAY_HD constexpr int stored_image(int i) const {
    return is_periodic() ? i : image(i);
  }

  // Sample i, from the value of its image. `on_face(side)` gives a fixed face's value.
  template <class Real, class OnFace>
  [[nodiscard]] SPILLWAY_HD Real mirror(Real value, int i, const OnFace& on_face) const {
    if (!is_beyond_fixed(i)) return value;
    if (is_staggered && (i == cells || i == -cells)) value = on_face(1);
    if (is_staggered && i == cells) return value;
    return fused(Real{2}, i < 0 ? on_face(0) : on_face(1), -value);
  }
};

struct Bounds {
  Axis x, y, z;
  int sweep_axis = 2;  // The user's axis that has changed places with z.

  [[nodiscard]] SPILLWAY_HD constexpr const Axis& operator[](int axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }
  SPILLWAY_HD constexpr Axis& operator[](int axis) {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }

  // Edges are filled along the user's x, then y, then z. `on_face(face, i, j, k)` gives the value
  // of one of the six faces, and ignores the index along its own axis.
  template <class Real, class OnFace>
  [[nodiscard]] SPILLWAY_HD Real mirror(Real value, int i, int j, int k,
                                        const OnFace& on_face) const {
    const auto fill = [&](int axis, int at) {
      const auto index = [&](int other, int own) {
        if (other == axis) return 0;
        const Axis& along = (*this)[other];
        return users_axis(other) < users_axis(axis) ? along.place(own) : along.image(own);
      };
      value = (*this)[axis].mirror(value, at, [&](int side) {
        return on_face(2 * axis + side, index(0, i), index(1, j), index(2, k));
      });
    };
    if (sweep_axis != 0) fill(0, i);
    if (sweep_axis != 2) fill(2, k);
    fill(1, j);
    if (sweep_axis == 2) fill(2, k);
    if (sweep_axis == 0) fill(0, i);
    return value;
  }

  [[nodiscard]] SPILLWAY_HD constexpr int users_axis(int axis) const {
    if (axis == 2) return sweep_axis;
    return axis == sweep_axis ? 2 : axis;
  }
};

}  // namespace spillway::pde
