// Band-limited interpolation between samples.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/wave/sampling.hpp"
#include "sim/model/model.hpp"

namespace spillway::wave {

// The samples around the fractional index `at`, in order, weighted by a Kaiser-windowed sinc. On a
// sample, that one alone.
inline std::vector<Tap> sinc_taps(double at) {
  // Keeps the error near 0.1 % down to four samples per wavelength.
  constexpr double kaiser_shape = 6.31;
  constexpr int half = most_taps / 2;
  if (std::abs(at - std::round(at)) < 1e-9) return {{static_cast<int>(std::round(at)), 1}};
  static const double peak = std::cyl_bessel_i(0, kaiser_shape);
  const int first = static_cast<int>(std::floor(at)) - half + 1;
  std::vector<Tap> taps;
  for (int i = first; i < first + most_taps; ++i) {
    const double phase = std::numbers::pi * (i - at), reach = (i - at) / half;
    const double window = std::cyl_bessel_i(0, kaiser_shape * std::sqrt(1 - reach * reach)) / peak;
    taps.push_back({i, window * std::sin(phase) / phase});
  }
  return taps;
}

}  // namespace spillway::wave
