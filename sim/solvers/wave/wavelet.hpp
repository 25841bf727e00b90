// A source's strength over time.
#pragma once

#include "io/deck.hpp"

namespace spillway::wave {

class Wavelet {
 public:
  static constexpr Index max_samples = Index{1} << 24;

  // From the keys of a [[source]] table.
  explicit Wavelet(const Setting& source);

  double operator()(double time) const;

  // For a wavelet from a file, that of the Ricker wavelet with the same mean square frequency.
  [[nodiscard]] double peak_frequency() const { return frequency_; }
  // A Ricker wavelet's spectrum has fallen to 3 % here.
  [[nodiscard]] double highest_frequency() const { return 2.5 * frequency_; }

  // Empty for a Ricker wavelet.
  [[nodiscard]] const std::vector<double>& samples() const { return samples_; }

 private:
  double amplitude_, frequency_ = 0, delay_ = 0, interval_ = 0;
  std::vector<double> samples_;
};

}  // namespace spillway::wave
