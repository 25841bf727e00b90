#include "sim/physics/lbm/convergence_history.hpp"

namespace spillway::lbm {

void ConvergenceHistory::add(Index step, const Sample& sample) {
  // A resumed run sees its first step again.
  const bool is_new = std::ssize(samples_) <= step / sample_steps;
  samples_.resize(step / sample_steps);
  samples_.push_back(sample.column.at(axis_));
  column_ = sample.column;
  if (is_extrapolated_ && is_new && step > 0 && step % test_steps == 0)
    control_.review(sample.diffusion_steps, sample.jumps, samples_);
}

std::optional<double> ConvergenceHistory::latest() const {
  return samples_.empty() ? std::nullopt : std::optional(samples_.back());
}

Settling ConvergenceHistory::settling(Index step) const {
  const Index count = std::clamp<Index>(step / sample_steps + 1, 0, std::ssize(samples_));
  return estimate_settling(std::span(samples_).first(count), is_extrapolated_);
}

Convergence ConvergenceHistory::convergence(Index step, Index usual_end) const {
  const Index tested = step / test_steps * test_steps;
  const Settling now = settling(tested);
  Index end = usual_end;
  if (now.error < 1 && now.decay_per_sample > 0) {
    end = tested +
          std::llround(sample_steps * std::log(now.error / tolerance_) / now.decay_per_sample);
  }
  // One low estimate can be a turning point of the history, so two in a row must agree.
  return {.reached = step == tested &&
                     std::max(now.error, settling(tested - sample_steps).error) <= tolerance_,
          .next_test = tested + test_steps,
          .likely_end = std::max(end, tested + test_steps)};
}

// The samples; then a NaN, the column and the control. Older checkpoints have the samples alone.
std::vector<double> ConvergenceHistory::saved() const {
  std::vector<double> all = samples_;
  if (!column_) return all;
  all.push_back(NAN);
  std::ranges::copy(*column_, std::back_inserter(all));
  std::ranges::copy(control_.saved(), std::back_inserter(all));
  return all;
}

void ConvergenceHistory::restore(std::span<const double> saved) {
  const auto mark = std::ranges::find_if(saved, [](double value) { return std::isnan(value); });
  samples_.assign(saved.begin(), mark);
  if (mark == saved.end()) return;
  column_ = {mark[1], mark[2], mark[3]};
  control_ = ExtrapolationControl(saved.last<ExtrapolationControl::saved_values>());
}

}  // namespace spillway::lbm
