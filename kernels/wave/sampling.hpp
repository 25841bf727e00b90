// Reads the pressure between samples, for receivers. Each plane gives its own part of a receiver's
// value, since the planes around a receiver reach a step at different times or on different ranks.
#pragma once

#include "kernels/common/extent.hpp"
#include "kernels/common/ring.hpp"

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
  RingView pressure;
  Extent cells;
  const Footprint* footprints;
  const Patch* patches;
  Index count;
  float* values;  // One for each patch.

  template <class Real>
  [[nodiscard]] SPILLWAY_HD float value(const Real* plane, const Footprint& at) const {
    const auto row = [&](int j) {
      const int y = at.y.first + j;
      return plane + (y < cells.y ? y : y - cells.y) * cells.x;
    };
    Real column[most_taps] = {};
    const auto add_rows = [&](const auto& x_of) {
      for (int j = 0; j < at.y.count; ++j) {
        const Real* samples = row(j);
        const Real weight = at.y.weight[j];
        SPILLWAY_LANES
        for (int i = 0; i < most_taps; ++i)
          column[i] = std::fma(weight, samples[x_of(i)], column[i]);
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
