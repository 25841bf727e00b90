// Points as vectors.
#pragma once

#include <cmath>

#include "io/base/grid.hpp"

namespace spillway::vectors {

inline double dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Point& a) { return std::sqrt(dot(a, a)); }

inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// a + factor b
inline Point plus(const Point& a, double factor, const Point& b) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}
inline Point minus(const Point& a, const Point& b) { return plus(a, -1, b); }

// Zero stays zero.
inline Point unit(const Point& a) {
  const double size = length(a);
  return size > 0 ? plus({}, 1 / size, a) : a;
}

}  // namespace spillway::vectors
