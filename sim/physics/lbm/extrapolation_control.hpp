// Chooses how strongly, and how often, creeping flow is extrapolated.
#pragma once

#include <array>
#include <span>

#include "kernels/lbm/extrapolation.hpp"

namespace spillway::lbm {

class ExtrapolationControl {
 public:
  static constexpr std::size_t saved_values = 4;

  ExtrapolationControl() = default;
  explicit ExtrapolationControl(std::span<const double, saved_values> saved);
  [[nodiscard]] std::array<double, saved_values> saved() const;

  [[nodiscard]] Extrapolation extrapolation() const;

  // Call at every 500th step, which ends in an extrapolation. `slowest` is the time, in steps, in
  // which pressure would diffuse along the sample. `jumps` sums the squares of what that one added.
  // `flux` has a sample for every 100th step so far.
  void review(double slowest, double jumps, std::span<const double> flux);

 private:
  std::size_t caution_ = 0;  // How often extrapolation has been found to feed sound waves.
  double gain_ = 0;
  double least_change_ = 0;  // Since then; 0 if there is none yet.
  std::size_t samples_then_ = 0;
};

}  // namespace spillway::lbm
