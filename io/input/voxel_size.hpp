// The size of a voxel, as an image's header states it.
#pragma once

#include <cmath>
#include <string>

#include "io/deck/expression.hpp"

namespace spillway {

// Headers round their lengths, often to three digits.
inline bool is_same_length(double a, double b) { return std::abs(a - b) <= 0.01 * b; }

struct VoxelSize {
  Point sides{};           // A side that is not stated is 0.
  bool in_metres = false;  // Else only their proportions are known.

  // "1e-06 x 1e-06 x 2.5e-06 m"
  [[nodiscard]] std::string text() const;

  // Whether it agrees with these sides along each axis whose side here is not 0.
  [[nodiscard]] bool fits(const Point& other) const;
};

// The metres in a unit such as "um" or "micron"; 0 if it is no known length.
double metres_in(std::string_view unit);

}  // namespace spillway
