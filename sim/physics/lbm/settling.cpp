#include "sim/physics/lbm/settling.hpp"

#include <algorithm>
#include <cmath>

namespace spillway::lbm {
namespace {

// While faster modes still count, the ratio is smaller than the slowest mode's.
constexpr double safety = 2.5;
// At the level of rounding the ratio is noise, and must not make the estimate infinite.
constexpr double largest_ratio = 0.98;

double spread(std::span<const double> samples) {
  const auto [least, most] = std::ranges::minmax(samples);
  return most - least;
}

}  // namespace

Settling estimate_settling(std::span<const double> samples, bool swings) {
  // In a short history the earlier window reaches into the start, whose quick fall hides a slow
  // mode.
  constexpr std::size_t shortest_window = 4;
  const std::size_t window = samples.size() / 5;
  if (window < shortest_window || samples.back() == 0) return {1, 0};
  const auto last_two = samples.last(2 * window + 1);
  const double earlier = spread(last_two.first(window + 1)),
               later = spread(last_two.last(window + 1));
  const double ratio = later < largest_ratio * earlier ? later / earlier : largest_ratio;
  const auto recent = last_two.last(window + 1);
  const bool turned = later > std::abs(recent.back() - recent.front());
  const double left = safety * later * ratio / (1 - ratio);
  const double error =
      std::max({left, turned ? later : 0, swings ? earlier / 2 : 0}) / std::abs(samples.back());
  return {std::min(error, 1.0), -std::log(std::max(ratio, 1e-9)) / static_cast<double>(window)};
}

}  // namespace spillway::lbm
