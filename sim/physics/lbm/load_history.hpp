// Running sums of the loads on every part, from which table rows and time means follow.
#pragma once

#include <span>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway::lbm {

class LoadHistory {
 public:
  using Values = std::vector<double>;

  // Means run from step `first_averaged` on.
  LoadHistory(std::size_t values, Index first_averaged);

  // A step that it has had already is ignored.
  void add(Index step, const Values& values);

  // The means since the last regular row. A closing row that is not due is not regular, so a run
  // that is extended writes the rows of one that never ended.
  Values row(bool regular);

  // Means over equal batches of the averaged steps: 16 to 31 of them, once there are enough steps.
  // Successive steps are far from independent, but long batches nearly are.
  [[nodiscard]] std::vector<Values> batch_means() const;
  [[nodiscard]] Values mean() const;  // Empty if no step has been averaged.

  void save(Values& to) const;
  // `from` has only the first `saved` of every `group` values. The others count from now on, and
  // their means over any earlier step are NaN.
  void restore(std::span<const double> from, std::size_t group, std::size_t saved);

 private:
  // The sums over all steps up to one.
  struct Mark {
    Index step = 0;
    Values sums;
  };
  static Values mean_between(const Mark& from, const Mark& to);

  Index first_averaged_;
  Mark now_, last_row_, row_before_;
  std::vector<Mark> batch_ends_;  // Starting with the start of the first.
};

}  // namespace spillway::lbm
