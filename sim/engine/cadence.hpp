// The steps at which something is due.
#pragma once

#include <cmath>

#include "sim/engine/problem.hpp"

namespace spillway {

// The first step at or past `time`. A time that is a whole number of steps up to rounding counts as
// that number.
inline Index first_step_at(double time, double time_step) {
  const double steps = time / time_step;
  return steps < 9e18 ? static_cast<Index>(std::ceil(steps * (1 - 1e-13))) : never;
}

// Due at step 0 and after every period, which need not be a whole number of steps.
class Cadence {
 public:
  Cadence() = default;  // Never due.
  explicit Cadence(double period_in_steps) : period_(period_in_steps) {}

  [[nodiscard]] bool is_on() const { return period_ > 0; }
  [[nodiscard]] double period() const { return period_; }

  // Also due at `last`, if it is on at all.
  [[nodiscard]] Cadence ending_at(Index last) const {
    Cadence copy = *this;
    copy.last_ = last;
    return copy;
  }

  // The first due step that is not before `step`.
  [[nodiscard]] Index next(Index step) const {
    if (!is_on()) return never;
    if (period_ <= 1) return step;
    auto count = static_cast<Index>(static_cast<double>(step - 1) / period_);
    while (nth(count) < step) ++count;
    return step <= last_ ? std::min(nth(count), last_) : nth(count);
  }

  [[nodiscard]] bool is_due(Index step) const { return next(step) == step; }

 private:
  [[nodiscard]] Index nth(Index count) const {
    return first_step_at(static_cast<double>(count) * period_, 1);
  }

  double period_ = 0;
  Index last_ = never;
};

}  // namespace spillway
