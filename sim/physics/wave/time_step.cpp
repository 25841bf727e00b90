#include "sim/physics/wave/time_step.hpp"

#include "sim/physics/common/time_step.hpp"

namespace spillway::wave {
namespace {

// The error of leapfrog, not its stability, asks for this.
constexpr double usual_cfl = 0.5;

// Down to two digits; and to whole microseconds, which is what SEG-Y counts, if there are any.
double round_down(double seconds) {
  const double digits = 1 - std::floor(std::log10(seconds));
  const double per_second = std::pow(10.0, seconds >= 1e-6 ? std::min(digits, 6.0) : digits);
  return std::floor(seconds * per_second) / per_second;
}

}  // namespace

double stability_limit(const PaddedGrid& padded, double highest_speed, double density_ratio) {
  // The stencil's answer to samples of alternating sign. It is largest if their densities alternate
  // too.
  const double root = std::sqrt(density_ratio);
  const double steepest = 2 * (root + 1 / root) * (second_derivative[0] + second_derivative[2]);
  const Grid& grid = padded.grid();
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!padded.is_flat(axis) || grid.cells.volume() == 1)
      sum += std::pow(grid.spacing.at(axis), -2);
  }
  return 2 / (highest_speed * std::sqrt(steepest * sum));
}

double choose_time_step(const Deck& deck, double limit, double highest_speed) {
  if (!std::isnormal(limit)) {
    throw deck["wave"]["speed"].error(
        "with this grid.spacing, the time step is beyond the range of numbers; check the units of "
        "both");
  }
  const auto given = read_time_step(deck["run"], limit,
                                    fmt::format("this grid and a speed of {:.6g}", highest_speed));
  if (deck["run"]["time_step"]) return *given;
  const double longest = given.value_or(usual_cfl * limit);
  if (const Setting interval = deck["receivers"]["interval"]) {
    return interval.positive() / std::ceil(interval.positive() / longest);
  }
  return given && !deck["receivers"] ? longest : round_down(longest);
}

Index planned_steps(const Setting& run, double time_step) {
  double steps = run["steps"] ? run["steps"].non_negative() : INFINITY;
  if (const Setting end = run["end_time"]) steps = std::min(steps, end.non_negative() / time_step);
  return std::isinf(steps) ? 0 : std::min(first_step_at(steps, 1), never - 1);
}

}  // namespace spillway::wave
