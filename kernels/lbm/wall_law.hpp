// The law of the wall, in the one formula of Spalding (1961) for the viscous sublayer, the buffer
// layer and the log layer. It uses only sums, products and square roots, so that the CPU and the
// GPU give the same bits.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway::lbm {

// A point of the law.
template <class Real>
struct WallUnits {
  Real velocity;        // u+
  Real height;          // y+
  Real eddy_viscosity;  // Over the fluid's own: dy+/du+ less one.
};

// y+ = u+ + exp(-k B) (exp(k u+) less its first four terms), with k = 0.41 and B = 5.2. Summing the
// later terms loses no digits at small u+, and 24 of them reach a y+ of 100,000.
template <class Real>
SPILLWAY_HD WallUnits<Real> spalding(Real velocity) {
  constexpr Real karman = 0.41F, scale = 0.118600F;
  const Real x = karman * velocity;
  Real series = 1;
  SPILLWAY_UNROLL
  for (int n = 24; n > 4; --n) series = fused(series, x * (1 / static_cast<Real>(n)), Real(1));
  const Real third_term = x * x * x * (1 / Real(6)), tail = third_term * x * series / 4;
  return {velocity, fused(scale, tail, velocity), karman * scale * (third_term + tail)};
}

// The point at which u+ y+ is `reynolds`: a speed times its height, over the viscosity.
template <class Real>
SPILLWAY_HD WallUnits<Real> solve_wall_law(Real reynolds) {
  const auto eighth_root = [](Real value) { return square_root(square_root(square_root(value))); };
  // The first guess is the power law of Werner and Wengle (1991). Newton's method then works on
  // eighth roots, which are nearly linear in u+.
  const Real root = eighth_root(reynolds);
  const Real linear = square_root(reynolds), power = Real(6.37F) * root;
  WallUnits<Real> at = spalding(linear < power ? linear : power);
  SPILLWAY_UNROLL
  for (int i = 0; i < 2; ++i) {
    const Real product = at.velocity * at.height;
    const Real slope = fused(at.velocity, 1 + at.eddy_viscosity, at.height);
    at = spalding(at.velocity - 8 * (1 - root / eighth_root(product)) * product / slope);
  }
  return at;
}

}  // namespace spillway::lbm
