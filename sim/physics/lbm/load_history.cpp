#include "sim/physics/lbm/load_history.hpp"

#include <cmath>

namespace spillway::lbm {

LoadHistory::LoadHistory(std::size_t values, Index first_averaged)
    : first_averaged_(first_averaged),
      now_{0, Values(values)},
      last_row_(now_),
      row_before_(now_) {}

void LoadHistory::add(Index step, const Values& values) {
  constexpr std::size_t most_batches = 32;
  if (step <= now_.step) return;
  if (step == first_averaged_) batch_ends_ = {now_};
  now_.step = step;
  for (std::size_t i = 0; i < values.size(); ++i) now_.sums[i] += values[i];
  if (step < first_averaged_) return;

  const Index length = batch_ends_.size() > 1 ? batch_ends_[1].step - batch_ends_[0].step : 1;
  if (step == batch_ends_.back().step + length) batch_ends_.push_back(now_);
  if (batch_ends_.size() <= most_batches) return;
  for (std::size_t i = 1; 2 * i < batch_ends_.size(); ++i) batch_ends_[i] = batch_ends_[2 * i];
  batch_ends_.resize(most_batches / 2 + 1);
}

LoadHistory::Values LoadHistory::mean_between(const Mark& from, const Mark& to) {
  Values mean(to.sums.size());
  for (std::size_t i = 0; i < mean.size() && to.step > from.step; ++i) {
    mean[i] = (to.sums[i] - from.sums[i]) / static_cast<double>(to.step - from.step);
  }
  return mean;
}

LoadHistory::Values LoadHistory::row(bool regular) {
  if (regular && now_.step > last_row_.step) {
    row_before_ = last_row_;
    last_row_ = now_;
  }
  return mean_between(now_.step == last_row_.step ? row_before_ : last_row_, now_);
}

std::vector<LoadHistory::Values> LoadHistory::batch_means() const {
  std::vector<Values> means;
  for (std::size_t i = 1; i < batch_ends_.size(); ++i)
    means.push_back(mean_between(batch_ends_[i - 1], batch_ends_[i]));
  return means;
}

LoadHistory::Values LoadHistory::mean() const {
  return batch_ends_.empty() ? Values{} : mean_between(batch_ends_.front(), now_);
}

void LoadHistory::save(Values& to) const {
  std::vector<Mark> marks{now_, last_row_, row_before_};
  marks.insert(marks.end(), batch_ends_.begin(), batch_ends_.end());
  for (const Mark& mark : marks) {
    to.push_back(static_cast<double>(mark.step));
    to.insert(to.end(), mark.sums.begin(), mark.sums.end());
  }
}

void LoadHistory::restore(std::span<const double> from, std::size_t group, std::size_t saved) {
  const std::size_t count = now_.sums.size(), length = count / group * saved + 1;
  std::vector<Mark> marks;
  for (; from.size() >= length; from = from.subspan(length)) {
    const auto step = static_cast<Index>(from[0]);
    const double unknown = marks.empty() || step == marks[0].step ? 0 : NAN;
    Mark& mark = marks.emplace_back(Mark{step, Values(count, unknown)});
    for (std::size_t i = 0; i + 1 < length; ++i)
      mark.sums[i / saved * group + i % saved] = from[i + 1];
  }
  now_ = marks.at(0), last_row_ = marks.at(1), row_before_ = marks.at(2);
  if (now_.step >= first_averaged_) batch_ends_.assign(marks.begin() + 3, marks.end());
}

}  // namespace spillway::lbm
