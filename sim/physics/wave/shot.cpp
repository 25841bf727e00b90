#include "sim/physics/wave/shot.hpp"

#include "sim/physics/stencil/stencil_physics.hpp"
#include "sim/physics/wave/time_step.hpp"

namespace spillway::wave {
namespace {

// With this many samples per wavelength, the stencil makes a wave 0.3 % too slow.
constexpr double fewest_points = 4;

double longest_wavelength(const std::vector<Source>& sources, double speed) {
  double longest = 0;
  for (const Source& s : sources) longest = std::max(longest, speed / s.wavelet.peak_frequency());
  return longest;
}

// A few samples give its size, unless they miss a narrow pulse. Then all are read.
double peak_of(FieldFormula& pressure, const Grid& model) {
  constexpr double faint = 1e-20;
  double peak = 0;
  sample_cells(model, [&](const Point& at) { peak = std::max(peak, std::abs(pressure(at))); });
  if (peak > faint) return peak;
  const ValueRange range = pressure.range(model);
  return std::max(std::abs(range.least), std::abs(range.most));
}

ValueRange density_range(const Setting& setting, const FieldFormula& density, const Grid& model) {
  const ValueRange range = density.range(model);
  if (range.most <= most_density_ratio * range.least) return range;
  throw setting.error(
      "runs from {:.6g} to {:.6g}, but the scheme is stable only up to a ratio of {}. Check that "
      "it has one unit throughout; for air, end the grid with a free face",
      range.least, range.most, most_density_ratio);
}

constexpr Resampling by_value{.shares_first_sample = true};
// The mean slowness keeps the time that a wave takes to cross a cell.
constexpr Resampling by_slowness{.averages_inverse = true, .shares_first_sample = true};

}  // namespace

Shot::Shot(const Deck& deck, const Grid& model, std::vector<Source> fired)
    : fp64(deck["run"]["precision"].choice({"fp32", "fp64"}, 0) == 1),
      sources(std::move(fired)),
      speed(deck["wave"].allow({"speed", "density", "absorber", "absorbing_cells"})["speed"], model,
            {}, Sign::positive, Timing::fixed, by_slowness),
      density(deck["wave"]["density"], model, 1, Sign::positive, Timing::fixed, by_value),
      pressure(deck["initial"].allow({"pressure"})["pressure"], model, 0, Sign::any, Timing::fixed,
               by_value),
      speeds(speed.range(model)),
      densities(density_range(deck["wave"]["density"], density, model)),
      padded(deck, model, longest_wavelength(sources, speeds.most), has_density()),
      injections(spread(sources, padded)),
      limit(stability_limit(padded, speeds.most, densities.most / densities.least)) {
  deck["receivers"].allow({"file", "interval", "relative"});
  time_step = choose_time_step(deck, limit, speeds.most);
  end_time = static_cast<double>(planned_steps(deck["run"], time_step)) * time_step;
  initial_peak = peak_of(pressure, model);
  check_shot(deck, outline());
}

Shot Shot::with(std::vector<Source> moved, const Box& window) const {
  Shot other = *this;
  other.sources = std::move(moved);
  other.padded = padded.cut_to(window);
  other.injections = spread(other.sources, other.padded);
  return other;
}

Medium Shot::medium() const {
  Medium result = padded.medium(speeds.most, time_step);
  result.has_density = has_density();
  return result;
}

Facts Shot::facts() const {
  Facts facts = padded.facts();
  facts.push_back({"wave speed", stencil::describe(speeds)});
  if (has_density()) facts.push_back({"density", stencil::describe(densities)});
  facts.push_back(stencil::stability_fact(time_step, limit));
  if (sources.empty()) return facts;

  double frequency = 0, widest = 0;
  for (const Source& s : sources) frequency = std::max(frequency, s.wavelet.highest_frequency());
  for (int axis = 0; axis < 3; ++axis) {
    if (!padded.is_flat(axis)) widest = std::max(widest, padded.grid().spacing.at(axis));
  }
  const double points = speeds.least / frequency / widest;
  facts.push_back(
      {"resolution",
       fmt::format("{:.3g} points per wavelength at a frequency of {:.4g}", points, frequency)});
  if (points < fewest_points) {
    facts.push_back(Fact::warning(fmt::format(
        "the grid has only {:.2g} points per wavelength at a speed of {:.6g} and a frequency of "
        "{:.4g}, so waves will disperse. Keep {} or more: use a spacing of {:.3g} or a lower "
        "frequency",
        points, speeds.least, frequency, fewest_points, speeds.least / frequency / fewest_points)));
  }
  return facts;
}

}  // namespace spillway::wave
