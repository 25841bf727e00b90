// How far a quantity that settles exponentially still has to go.
#pragma once

#include <span>

namespace spillway::lbm {

struct Settling {
  double error;             // Relative to the latest sample.
  double decay_per_sample;  // The error falls as exp(-decay * samples).
};

// A slow mode changes little from one sample to the next and still has far to go, so the last
// change says nothing by itself. This compares the spread over the last fifth of the samples with
// that over the fifth before, takes the ratio as the slowest mode's decay, and sums the rest of
// that series. Spreads rather than differences keep an oscillation from passing for rest.
//
// A history that `swings` can be flat at a turning point for a whole fifth, so its error is at
// least half of the spread before that.
Settling estimate_settling(std::span<const double> samples, bool swings);

}  // namespace spillway::lbm
