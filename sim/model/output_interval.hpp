// The steps at which something is due.
#pragma once

#include <cmath>

#include "sim/model/clock.hpp"

namespace spillway {

// The first step at or past `time`. A time that is a whole number of steps up to rounding counts as
// that number.
inline Index first_step_at(double time, double time_step) {
  const double steps = time / time_step;
  return steps < 9e18 ? static_cast<Index>(std::ceil(steps * (1 - 1e-13))) : never;
}

// Due at step 0 and after every period, which need not be a whole number of steps.
class OutputInterval {
 public:
  OutputInterval() = default;  // Never due.
  explicit OutputInterval(double period_in_steps) : period_(period_in_steps) {}

  // Due at the first step at or past each multiple of `interval`.
  static OutputInterval in_time(double interval, double usual_time_step) {
    OutputInterval result(interval / usual_time_step);
    result.interval_ = interval;
    return result;
  }

  [[nodiscard]] bool is_on() const { return period_ > 0; }
  [[nodiscard]] double period() const { return period_; }

  // Also due at `last`, if it is on at all.
  [[nodiscard]] OutputInterval ending_at(Index last) const {
    OutputInterval copy = *this;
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

  // The same where the time step may vary. Then only steps in the clock's interval can be named,
  // and the answer is `never` if none of them is due.
  [[nodiscard]] Index next(Index step, const Clock& clock) const {
    if (interval_ == 0 || !clock.is_adaptive()) return next(step);
    for (; clock.knows(step); ++step) {
      if (step == 0 || step == last_) return step;
      if (intervals_in(clock.time_at(step)) > intervals_in(clock.time_at(step - 1))) return step;
    }
    return never;
  }

  [[nodiscard]] bool is_due(Index step, const Clock& clock) const {
    return next(step, clock) == step;
  }

 private:
  [[nodiscard]] double intervals_in(double time) const {
    return std::floor(time / interval_ * (1 + 1e-11));
  }

  [[nodiscard]] Index nth(Index count) const {
    return first_step_at(static_cast<double>(count) * period_, 1);
  }

  double period_ = 0, interval_ = 0;
  Index last_ = never;
};

}  // namespace spillway
