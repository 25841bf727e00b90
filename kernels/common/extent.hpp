// Cell counts and ranges of planes.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/common/hd.hpp"

namespace spillway {

// Kernels address a plane with 32 bits, and a fault names its cell with 40.
constexpr Index max_plane_cells = Index{1} << 28;
constexpr Index max_axis_cells = Index{1} << 24;
constexpr int cell_index_bits = 40;

struct Extent {
  int x = 0, y = 0, z = 0;

  [[nodiscard]] SPILLWAY_HD constexpr Index area() const { return Index{x} * y; }
  [[nodiscard]] SPILLWAY_HD constexpr Index volume() const { return area() * z; }
  SPILLWAY_HD constexpr int operator[](int axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }
  bool operator==(const Extent&) const = default;
};

using Cell = std::array<int, 3>;

// Cells from `low` up to but not including `high`.
struct Box {
  Cell low{}, high{};

  static Box whole(Extent n) { return {{0, 0, 0}, {n.x, n.y, n.z}}; }
  [[nodiscard]] Extent extent() const {
    return {high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  }
};

// Planes [begin, end). Ghost planes of a periodic grid lie below 0 and beyond the last plane.
struct PlaneRange {
  int begin = 0, end = 0;

  [[nodiscard]] SPILLWAY_HD constexpr int size() const { return end > begin ? end - begin : 0; }
  [[nodiscard]] SPILLWAY_HD constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr bool contains(int z) const { return begin <= z && z < end; }
  [[nodiscard]] constexpr PlaneRange widened(int by) const { return {begin - by, end + by}; }
  [[nodiscard]] constexpr PlaneRange shifted(int by) const { return {begin + by, end + by}; }
  [[nodiscard]] constexpr PlaneRange within(PlaneRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool operator==(const PlaneRange&) const = default;
};

}  // namespace spillway
