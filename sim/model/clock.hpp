// The simulated time at each step, and the length of the next ones where that follows the state.
#pragma once

#include <map>
#include <span>

#include "sim/model/problem.hpp"

namespace spillway {

// Inside a pass the whole grid is never at one time, so a step cannot be chosen there. It is fixed
// for an interval of steps instead, from the signal rate at the interval's start. An interval ends
// early at the first state for which its step is unstable. The host may learn of that state only
// when a pass has run beyond it; the run is then replayed with a pause there. So the times depend
// on the states alone, and not on passes, ranks or checkpoints.
//
// Without `Problem::cfl` there is one interval, which never ends.
class Clock {
 public:
  explicit Clock(const Problem& problem);

  [[nodiscard]] bool is_adaptive() const { return cfl_.has_value(); }

  // The step that would pass this time is shortened to meet it.
  void end_at(double time) { end_time_ = time; }

  // These know the present interval, and the step before it.
  [[nodiscard]] bool knows(Index step) const { return step <= now_.last; }
  [[nodiscard]] double time_at(Index step) const;
  [[nodiscard]] double length_of(Index step) const;  // Of the step that reaches `step`.
  [[nodiscard]] bool has_ended(Index step) const { return time_at(step) >= end_time_; }

  [[nodiscard]] double time_step() const { return now_.time_step; }

  // The latest step that a pass from `step` may reach.
  [[nodiscard]] Index horizon(Index step) const;

  // The step at which the end would come if the time step stayed as it is.
  [[nodiscard]] Index likely_end(Index step) const;

  // At step 0, from the signal rate there.
  void start(double rate);

  // Both take the rates after each step of a pass from `step`. The first finds a state that the
  // pass should not have left with this time step, and has a replay pause there.
  std::optional<Index> pause_needed(Index step, Index end, std::span<const double> rates);
  void accept(Index step, std::span<const double> rates);

  // Has a replay take the steps from `step` on with more care, after the next one gave a state
  // that is not physical. False if it did so already, or may not.
  bool retry_from(Index step);

  // For checkpoints. Empty unless the time step is adaptive.
  [[nodiscard]] std::vector<double> saved() const;
  void restore(Index step, std::span<const double> saved);

 private:
  struct Interval {
    Index first = 0, last = never;
    double start_time = 0, time_step = 0;
    double time_before = 0;  // At step `first` - 1.
    double start_rate = 0, latest_rate = 0, peak_rate = 0;
    Index careful_until = 0, careful_steps = 0;
  };

  enum class Setback : std::uint8_t { pause, take_care };

  [[nodiscard]] bool is_unstable(double rate) const {
    return !cfl_->is_fixed && rate * now_.time_step > 1;
  }
  [[nodiscard]] Index next_length() const;
  void open(Index step, Index length);
  void heed_setback(Index step);

  std::optional<CflRule> cfl_;
  double end_time_ = INFINITY;
  Interval now_;
  // By step. Checkpoints need not hold these: a resumed run meets them again.
  std::map<Index, Setback> setbacks_;
};

}  // namespace spillway
