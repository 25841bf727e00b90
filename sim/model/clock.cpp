#include "sim/model/clock.hpp"

namespace spillway {
namespace {

// A step that ends within this share of itself from the end time is the last.
constexpr double end_slack = 1e-6;
// An interval is planned to use this share of the room between its start and the stability limit.
constexpr double room_used = 0.25;
// After a state that was not physical, this many steps are this much shorter. The spell doubles
// each time, so a lasting cause costs few replays.
constexpr Index first_careful_steps = 15;
constexpr double careful_share = 0.25;

}  // namespace

Clock::Clock(const Problem& problem) : cfl_(problem.cfl), now_{.time_step = problem.time_step} {}

double Clock::time_at(Index step) const {
  if (step < now_.first) return now_.time_before;
  const double time = now_.start_time + static_cast<double>(step - now_.first) * now_.time_step;
  return step > now_.first && time >= end_time_ - end_slack * now_.time_step ? end_time_ : time;
}

double Clock::length_of(Index step) const {
  const double left = end_time_ - time_at(step - 1);
  return left < (1 - end_slack) * now_.time_step ? left : now_.time_step;
}

Index Clock::horizon(Index step) const {
  if (!is_adaptive()) return never;
  Index last = step;
  while (last < now_.last && !has_ended(last)) {
    if (setbacks_.contains(++last)) break;
  }
  return last;
}

Index Clock::likely_end(Index step) const {
  const double steps = std::ceil((end_time_ - time_at(step)) / now_.time_step);
  return steps < 1e18 ? step + static_cast<Index>(steps) : never;
}

void Clock::start(double rate) {
  now_ = {.time_step = now_.time_step, .latest_rate = std::max(rate, cfl_->least_rate)};
  open(0, cfl_->is_fixed ? CflRule::longest_interval : 1);
  heed_setback(0);
}

std::optional<Index> Clock::pause_needed(Index step, Index end, std::span<const double> rates) {
  for (const double rate : rates) {
    if (++step == end || !is_unstable(rate)) continue;
    setbacks_.emplace(step, Setback::pause);
    return step;
  }
  return {};
}

void Clock::accept(Index step, std::span<const double> rates) {
  const Index end = step + std::ssize(rates);
  now_.latest_rate = std::max(rates.back(), cfl_->least_rate);
  now_.peak_rate = std::max(now_.peak_rate, std::ranges::max(rates));
  if (is_unstable(now_.latest_rate)) {
    open(end, 1);
  } else if (end == now_.last || has_ended(end)) {
    open(end, next_length());
  }
  heed_setback(end);
}

bool Clock::retry_from(Index step) {
  if (!is_adaptive() || cfl_->is_fixed || now_.first < now_.careful_until) return false;
  setbacks_[step] = Setback::take_care;
  return true;
}

// Intervals double, unless the rate would use up too much of the room if it grew as it has.
Index Clock::next_length() const {
  if (cfl_->is_fixed) return CflRule::longest_interval;
  const Index steps = now_.last - now_.first;
  const double growth = (now_.peak_rate / now_.start_rate - 1) / static_cast<double>(steps);
  Index length = std::min<Index>(2 * steps, CflRule::longest_interval);
  while (length > 1 && static_cast<double>(length) * growth > room_used * (1 / cfl_->courant - 1)) {
    length /= 2;
  }
  return length;
}

void Clock::open(Index step, Index length) {
  const double before = time_at(step - 1);
  now_.start_time = time_at(step);
  now_.time_before = before;
  now_.first = step;
  now_.last = step + length;
  now_.start_rate = now_.peak_rate = now_.latest_rate;
  if (cfl_->is_fixed) return;
  const double share = step < now_.careful_until ? careful_share : 1;
  now_.time_step = share * cfl_->courant / now_.start_rate;
}

void Clock::heed_setback(Index step) {
  const auto found = setbacks_.find(step);
  if (found == setbacks_.end() || found->second != Setback::take_care) return;
  if (step < now_.careful_until) return;  // A checkpoint of this step has heeded it already.
  now_.careful_steps = 2 * now_.careful_steps + first_careful_steps;
  now_.careful_until = step + now_.careful_steps;
  open(step, 1);
}

std::vector<double> Clock::saved() const {
  if (!is_adaptive()) return {};
  return {double(now_.first),         double(now_.last),         now_.start_time,  now_.time_step,
          now_.time_before,           now_.start_rate,           now_.latest_rate, now_.peak_rate,
          double(now_.careful_until), double(now_.careful_steps)};
}

void Clock::restore(Index step, std::span<const double> saved) {
  if (!is_adaptive()) return;
  now_ = {Index(saved[0]), Index(saved[1]), saved[2], saved[3],        saved[4],
          saved[5],        saved[6],        saved[7], Index(saved[8]), Index(saved[9])};
  heed_setback(step);
}

}  // namespace spillway
