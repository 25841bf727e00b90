// A permeability on its way to the steady value: its samples, when they have settled, and the
// extrapolation that they call for. All of it goes into checkpoints.
#pragma once

#include "sim/model/model.hpp"
#include "sim/physics/lbm/extrapolation_control.hpp"
#include "sim/physics/lbm/settling.hpp"

namespace spillway::lbm {

class ConvergenceHistory {
 public:
  static constexpr Index sample_steps = 100, test_steps = 500;

  struct Sample {
    Point column;                   // The permeability for flow along each axis.
    double diffusion_steps, jumps;  // As `ExtrapolationControl::review` takes them.
  };

  ConvergenceHistory(int axis, double tolerance, bool is_extrapolated)
      : axis_(axis), tolerance_(tolerance), is_extrapolated_(is_extrapolated) {}

  // At every `sample_steps`-th step.
  void add(Index step, const Sample& sample);

  [[nodiscard]] std::optional<double> latest() const;
  [[nodiscard]] const std::optional<Point>& column() const { return column_; }
  [[nodiscard]] Extrapolation extrapolation() const {
    return is_extrapolated_ ? control_.extrapolation() : Extrapolation{};
  }
  [[nodiscard]] double tolerance() const { return tolerance_; }
  [[nodiscard]] Settling settling(Index step) const;

  // Without a status. `usual_end` serves until the samples say better.
  [[nodiscard]] Convergence convergence(Index step, Index usual_end) const;

  [[nodiscard]] std::vector<double> saved() const;
  void restore(std::span<const double> saved);

 private:
  int axis_;
  double tolerance_;
  bool is_extrapolated_;
  std::vector<double> samples_;
  std::optional<Point> column_;
  ExtrapolationControl control_;
};

}  // namespace spillway::lbm
