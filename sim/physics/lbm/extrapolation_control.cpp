#include "sim/physics/lbm/extrapolation_control.hpp"

#include <algorithm>
#include <cmath>

namespace spillway::lbm {
namespace {

// Sound that outlives the time between two extrapolations grows, and it lives longest in the widest
// pores. So when the changes grow, or the flux keeps ringing, extrapolations become rarer. Only
// growth stops them.
constexpr std::array<Index, 4> periods{125, 250, 500, 0};
constexpr double alarming_growth = 4;
constexpr std::size_t ringing_window = 10;  // Samples.

// How far the samples move back and forth.
double ringing(std::span<const double> samples) {
  double path = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) path += std::abs(samples[i] - samples[i - 1]);
  return path - std::abs(samples.back() - samples.front());
}

bool keeps_ringing(std::span<const double> flux) {
  if (flux.size() <= 2 * ringing_window) return false;
  const auto both = flux.last(2 * ringing_window + 1), later = both.last(ringing_window + 1);
  const auto [least, most] = std::ranges::minmax(later);
  const double rounding = 1e-6 * std::abs(flux.back());
  return ringing(later) >
         std::max({2 * (most - least), ringing(both.first(ringing_window + 1)) / 2, rounding});
}

}  // namespace

ExtrapolationControl::ExtrapolationControl(std::span<const double, saved_values> saved)
    : caution_(static_cast<std::size_t>(saved[0])),
      gain_(saved[1]),
      least_change_(saved[2]),
      samples_then_(static_cast<std::size_t>(saved[3])) {}

std::array<double, ExtrapolationControl::saved_values> ExtrapolationControl::saved() const {
  return {static_cast<double>(caution_), gain_, least_change_, static_cast<double>(samples_then_)};
}

Extrapolation ExtrapolationControl::extrapolation() const {
  return {periods.at(caution_), static_cast<float>(gain_)};
}

void ExtrapolationControl::review(double slowest, double jumps, std::span<const double> flux) {
  if (gain_ > 0) {
    const double change = jumps / (gain_ * gain_);
    const bool grows = least_change_ > 0 && change > alarming_growth * least_change_;
    const bool is_last_period = periods.at(caution_ + 1) == 0;
    if (grows || (!is_last_period && keeps_ringing(flux.subspan(samples_then_)))) {
      ++caution_;
      samples_then_ = flux.size() - 1;
      least_change_ = 0;
    } else if (least_change_ == 0 || change < least_change_) {
      least_change_ = change;
    }
  }
  // The gain that would damp critically a mode twice as slow, since no rock is uniform. Only
  // operations that IEEE 754 fixes are used, so that every machine finds the same bits.
  const auto period = static_cast<double>(periods.at(caution_));
  const double root = std::sqrt(period / (2 * slowest + period / 2));
  gain_ = period > 0 && root < 0.9 ? (1 - root) / (1 + root) : 0;
}

}  // namespace spillway::lbm
