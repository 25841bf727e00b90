// A source's strength over time.
#pragma once

#include "io/deck/deck.hpp"

namespace spillway::wave {

class Wavelet {
 public:
  static constexpr Index max_samples = Index{1} << 24;

  // From the keys of a [[source]] table.
  explicit Wavelet(const Setting& source);

  double operator()(double time) const;

  // The largest magnitude that it reaches.
  [[nodiscard]] double strength() const { return highest_amplitude_ * peak_; }
  // The time at which it first reaches a thousandth of that.
  [[nodiscard]] double onset() const { return std::max(onset_, 0.0); }

  // For a wavelet from a file, that of the Ricker wavelet with the same mean square frequency.
  [[nodiscard]] double peak_frequency() const { return frequency_; }
  // A Ricker wavelet's spectrum has fallen to 3 % here.
  [[nodiscard]] double highest_frequency() const { return 2.5 * frequency_; }

  [[nodiscard]] std::string describe() const;

  // Empty unless it is from a file.
  [[nodiscard]] const std::vector<double>& samples() const { return samples_; }

 private:
  [[nodiscard]] double shape(double time) const;

  Formula amplitude_;
  std::optional<Formula> formula_;
  double highest_amplitude_ = 0, frequency_ = 0, delay_ = 0, interval_ = 0, peak_ = 1, onset_ = 0;
  std::vector<double> samples_;
};

}  // namespace spillway::wave
