// Turns a shot's progress into the survey's, and keeps its other lines to itself.
#pragma once

#include <cmath>

#include "io/base/quantities.hpp"
#include "sim/output/reporter.hpp"

namespace spillway {

class SurveyReporter final : public Reporter {
 public:
  SurveyReporter(Reporter& outer, int shots) : outer_(&outer), shots_(shots) {}

  void start_round(int first, int count) { first_ = first, count_ = count; }

  using Reporter::show;
  void show(const Progress& shot) override {
    const double share =
        static_cast<double>(shot.step) / static_cast<double>(std::max<Index>(shot.last_step, 1));
    std::string text =
        fmt::format("shot {} of {}, {} MLUPS", format_count(first_ + 1), format_count(shots_),
                    format_count(std::llround(shot.mlups * count_)));
    if (shot.steps_per_second > 0) {
      const double rounds = divide_up(shots_ - first_, count_) - share;
      text += fmt::format(
          ", {} left",
          format_duration(rounds * static_cast<double>(shot.last_step) / shot.steps_per_second));
    }
    outer_->show(text, (first_ + count_ * share) / shots_);
  }

 private:
  Reporter* outer_;
  int shots_, first_ = 0, count_ = 1;
};

}  // namespace spillway
