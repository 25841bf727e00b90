// How far a time mean can be trusted, from the means of two or more equal batches of its steps.
#pragma once

#include <cmath>
#include <numeric>
#include <span>

namespace spillway::lbm {

struct BatchStatistics {
  double standard_error = 0;
  // How much a fitted line rises from the start of the first batch to the end of the last. It is 0
  // if the scatter about the line could explain that, as it does over two or more oscillations.
  double drift = 0;
};

inline BatchStatistics batch_statistics(std::span<const double> means) {
  constexpr double fewest_for_drift = 16, significant = 5;  // The second is in standard errors.
  const auto count = static_cast<double>(means.size());
  const double centre = std::accumulate(means.begin(), means.end(), 0.0) / count;
  double squares = 0, products = 0, place = (1 - count) / 2;
  for (const double mean : means) {
    squares += (mean - centre) * (mean - centre);
    products += (mean - centre) * place++;
  }
  const double slope = products / (count * (count * count - 1) / 12);
  const double explained = slope * products;
  const bool drifts = count >= fewest_for_drift &&
                      explained * (count - 2) > significant * significant * (squares - explained);
  return {std::sqrt(squares / (count - 1) / count), drifts ? slope * count : 0};
}

}  // namespace spillway::lbm
