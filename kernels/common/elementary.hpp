// Elementary functions with the same bits on the CPU and the GPU, which the libraries' own do not
// have. They use only operations that IEEE 754 rounds exactly, and are good to about 1e-15.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway::elementary {

constexpr double pi = 3.141592653589793, ln2 = 0.6931471805599453;

// 1 + x / first (1 + x / (first + 1) (...)), which is exp(x) if `first` is 1.
SPILLWAY_HD double exp_series(double x, int first) {
  double sum = 1;
  SPILLWAY_UNROLL
  for (int n = 15; n >= first; --n) sum = fused(sum, x * (1.0 / n), 1.0);
  return sum;
}

// x + sign x^3 / 3 + x^5 / 5 + sign x^7 / 7 + ..., for |x| up to 0.2.
SPILLWAY_HD double odd_series(double x, double sign) {
  double sum = 0;
  SPILLWAY_UNROLL
  for (int n = 23; n >= 1; n -= 2) sum = fused(sum, sign * x * x, 1.0 / n);
  return x * sum;
}

SPILLWAY_HD double exp(double x) {
  if (!(magnitude(x) < 750)) return x < 0 ? 0 : x * INFINITY;
  const double doublings = ::rint(x / ln2);
  const double rest = fused(-doublings, 2.3190468138462996e-17, fused(-doublings, ln2, x));
  return ::ldexp(exp_series(rest, 1), static_cast<int>(doublings));
}

SPILLWAY_HD double log(double x) {
  if (x == 0) return -INFINITY;
  if (x == INFINITY) return x;
  if (!(x > 0)) return NAN;
  int doublings = 0;
  double rest = ::frexp(x, &doublings);
  if (rest * rest < 0.5) rest *= 2, --doublings;
  return fused(1.0 * doublings, ln2, 2 * odd_series((rest - 1) / (rest + 1), 1));
}

// Of x plus some quarter turns. Beyond 1e15 an angle has no digits left, and counts as 0.
SPILLWAY_HD double turned_sine(double x, int quarters) {
  if (!(magnitude(x) < 1e15)) x *= 0;
  if (x != x) return x;  // NOLINT(misc-redundant-expression): true of a NaN.
  const double turns = ::rint(x / (pi / 2));
  const double rest = fused(-turns, 6.123233995736766e-17, fused(-turns, pi / 2, x));
  const auto quadrant = static_cast<int>((static_cast<Index>(turns) + quarters) & 3);
  const bool is_cosine = quadrant % 2 == 1;
  double sum = 1;
  SPILLWAY_UNROLL
  for (int n = 18; n >= 2; n -= 2)
    sum = fused(sum, -rest * rest * (is_cosine ? 1.0 / (n * (n - 1)) : 1.0 / (n * (n + 1))), 1.0);
  return (quadrant < 2 ? sum : -sum) * (is_cosine ? 1 : rest);
}

SPILLWAY_HD double sin(double x) { return turned_sine(x, 0); }
SPILLWAY_HD double cos(double x) { return turned_sine(x, 1); }

SPILLWAY_HD double tanh(double x) {
  if (magnitude(x) > 20) return x > 0 ? 1 : -1;
  const double rise = magnitude(x) < 0.2 ? 2 * x * exp_series(2 * x, 2) : exp(2 * x) - 1;
  return rise / (rise + 2);
}

SPILLWAY_HD double atan2(double y, double x) {
  if (x == 0 && y == 0) return 0;
  const bool is_steep = magnitude(y) > magnitude(x);
  double slope = magnitude(is_steep ? x / y : y / x);
  for (int halvings = 0; halvings < 2; ++halvings)
    slope /= 1 + square_root(fused(slope, slope, 1.0));
  double angle = 4 * odd_series(slope, -1);
  if (is_steep) angle = pi / 2 - angle;
  if (x < 0) angle = pi - angle;
  return y < 0 ? -angle : angle;
}

SPILLWAY_HD double pow(double base, double power) {
  if (power != ::rint(power) || magnitude(power) > 1e9) return exp(power * log(base));
  double product = 1;
  for (auto left = static_cast<int>(magnitude(power)); left > 0; left /= 2, base *= base) {
    if (left % 2 == 1) product *= base;
  }
  return power < 0 ? 1 / product : product;
}

}  // namespace spillway::elementary
