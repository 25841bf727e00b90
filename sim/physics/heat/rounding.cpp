#include "sim/physics/heat/rounding.hpp"

#include <algorithm>

namespace spillway::heat {

ValueRange Sample::range() const {
  ValueRange range;
  for (const double value : values) range.include({value, value});
  return range;
}

double Sample::median() const {
  std::vector<double> sorted = values;
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::nth_element(sorted.begin(), middle, sorted.end());
  return *middle;
}

double Sample::mean_distance(double from) const {
  double mean = 0;
  for (const double value : values) {
    mean += std::abs(value - from) / static_cast<double>(values.size());
  }
  return mean;
}

double Sample::farthest(double from) const {
  double most = 0;
  for (const double value : values) most = std::max(most, std::abs(value - from));
  return most;
}

double Temperatures::span() const {
  ValueRange all = initial.range();
  all.include(faces.range());
  return all.most - all.least;
}

double Temperatures::reference() const {
  // A reference this small cannot carry a stored temperature past the largest FP32 number.
  constexpr double highest = 1e30;
  const double level = faces.values.empty() ? initial.median() : faces.median();
  const double remainder = std::max(initial.mean_distance(level), faces.mean_distance(level));
  return 4 * remainder < std::abs(level) && std::abs(level) < highest ? level : 0;
}

std::optional<std::string> rounding_warning(const Temperatures& temperatures, double reference,
                                            const Course& course, Precision precision) {
  constexpr double tolerance = 0.005;
  const auto [steps, settling_steps, heating] = course;
  const bool is_closed = temperatures.faces.values.empty();
  const double span = temperatures.span(), left = std::exp(-steps / settling_steps);

  // The source's heat, and each step's error, add up until the fixed faces have drawn them off.
  const double remembered = is_closed && heating > 0 ? steps : std::min(steps, settling_steps);
  const double rise = heating * remembered, signal = span + rise;
  if (signal == 0) return {};
  // The kernels set values under 2^-100, or 2^-900 in FP64, to zero.
  if (signal < (precision.fp64 ? 1e-260 : 1e-22)) {
    return fmt::format("the temperatures differ by only {:.2g}, which is too small for {}; {}",
                       signal, precision.name(), precision.or_fp64("use other units"));
  }

  // Half of the last bit of a stored temperature, late in the run.
  const double settled = is_closed ? std::abs(temperatures.initial.median() - reference)
                                   : temperatures.faces.farthest(reference);
  const double stored = std::max(settled, left * temperatures.initial.farthest(reference));
  const double last_bit = 0.7 * precision.rounding() * (stored + rise / 2);

  // Changes of many bits are rounded up as often as down, except those of a steady source.
  const double change = span * left / settling_steps + heating * (is_closed ? 0 : left);
  const double bias = change > last_bit ? last_bit / change : 1;
  const double whole_change = span * std::min(steps / settling_steps, 1.0) + rise;
  const double error = std::min(bias * last_bit * remembered, whole_change);
  const std::string advice = precision.or_fp64("Use a coarser grid or a longer step");
  if (error > tolerance * signal) {
    return fmt::format(
        "each step changes the temperature so little that rounding in {} may stall it, and leave "
        "an error of about {:.1g} where temperatures vary by {:.3g}. {}",
        precision.name(), error, signal, advice);
  }
  if (heating < 4 * last_bit && rise > 100 * last_bit) {
    return fmt::format(
        "heat.source adds at most {:.2g} in a step, which rounding in {} may lose against "
        "temperatures of {:.3g}. {}",
        heating, precision.name(), std::abs(reference) + stored, advice);
  }
  return {};
}

}  // namespace spillway::heat
