// Reads the pressure between samples, for receivers. Each plane gives its own part of a receiver's
// value, since the planes around a receiver reach a step at different times or on different ranks.
#pragma once

#include "kernels/wave/density.hpp"

// A short loop that the CPU runs as one vector.
#ifdef __CUDACC__
#define SPILLWAY_LANES SPILLWAY_UNROLL
#else
#define SPILLWAY_LANES _Pragma("omp simd")
#endif

namespace spillway::wave {

constexpr int most_taps = 8;

// Consecutive samples along an axis, which may wrap round its end. Unused weights are zero.
struct Window {
  int first = 0, count = 0;
  float weight[most_taps] = {};
};

struct Footprint {
  Window x, y;
};

// One plane of one receiver.
struct Patch {
  int z, footprint;
};

struct Sampling {
  RingView state, density;  // The second is empty if the state is the pressure itself.
  Extent cells;
  const Footprint* footprints;
  const Patch* patches;
  Index count;
  float* values;  // One for each patch.

  template <class Real>
  SPILLWAY_HD void sample(Index i) const {
    const Patch patch = patches[i];
    const Footprint& at = footprints[patch.footprint];
    const Real* plane = state.plane<Real>(patch.z);
    if (density.data == nullptr) {
      values[i] = value<Real>(at, [&](Index cell) { return plane[cell]; });
    } else {
      const Real* scales = pressure_scales<Real>(density, patch.z);
      values[i] = value<Real>(at, [&](Index cell) { return plane[cell] * scales[cell]; });
    }
  }

  template <class Real, class Pressure>
  [[nodiscard]] SPILLWAY_HD float value(const Footprint& at, const Pressure& pressure) const {
    const auto row = [&](int j) {
      const int y = at.y.first + j;
      return Index{y < cells.y ? y : y - cells.y} * cells.x;
    };
    Real column[most_taps] = {};
    const auto add_rows = [&](const auto& x_of) {
      for (int j = 0; j < at.y.count; ++j) {
        const Index start = row(j);
        const Real weight = at.y.weight[j];
        SPILLWAY_LANES
        for (int i = 0; i < most_taps; ++i)
          column[i] = std::fma(weight, pressure(start + x_of(i)), column[i]);
      }
    };
    if (at.x.first + most_taps <= cells.x) {
      add_rows([&](int i) { return Index{at.x.first} + i; });
    } else {
      add_rows([&](int i) { return (at.x.first + i) % cells.x; });
    }
    SPILLWAY_LANES
    for (int i = 0; i < most_taps; ++i) column[i] *= at.x.weight[i];
    return static_cast<float>(((column[0] + column[4]) + (column[2] + column[6])) +
                              ((column[1] + column[5]) + (column[3] + column[7])));
  }
};

}  // namespace spillway::wave
