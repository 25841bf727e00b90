#include "sim/physics/wave/shot_checks.hpp"

#include <algorithm>
#include <cmath>

namespace spillway::wave {
namespace {

bool fires(const Source& source) { return source.wavelet.strength() > 0; }

// The pressure must leave room to pile up above its start, and to fade below it. The upper limit of
// FP64 is set by the squares that the monitor sums.
void require_range(const Deck& deck, const ShotOutline& shot) {
  const auto [peak, source] = strongest_start(shot);
  const Setting cause =
      source ? deck["source"].items()[*source]["amplitude"] : deck["initial"]["pressure"];
  const bool only_fp64 = shot.fp64 && !deck["receivers"];
  const double least = only_fp64   ? 1e-150
                       : shot.fp64 ? 1e-34
                                   : 1e-27,
               most = only_fp64 ? 1e150 : 1e38;
  if (peak >= least && peak <= most) return;
  throw cause.error(
      "gives pressures of about {:.0e}, but {} holds only {:.0e} to {:.0e} well. Waves are linear, "
      "so "
      "scale this, and scale the results back",
      peak,
      only_fp64   ? "fp64"
      : shot.fp64 ? "traces.sgy"
                  : "fp32",
      least, most);
}

void warn_of_late_sources(const Setting& list, const ShotOutline& shot) {
  const auto is_late = [&](const Source& source) {
    return fires(source) && source.wavelet.onset() >= shot.end_time;
  };
  const auto first = std::ranges::find_if(shot.sources, is_late);
  if (first == shot.sources.end()) return;
  const auto others = std::ranges::count_if(shot.sources, is_late) - 1;
  list.items()[first - shot.sources.begin()].warn(
      "fires at time {:.4g}, but the run ends at {:.4g}{}. Check its delay, or run for longer",
      first->wavelet.onset(), shot.end_time,
      others > 0 ? fmt::format(", and {} more are late too", others) : "");
}

// An echo matters once the wave's first half period has entered the sponge.
void warn_of_thin_sponge(const Setting& thickness, const ShotOutline& shot) {
  for (const Source& source : shot.sources) {
    const double wavelength = shot.highest_speed / source.wavelet.peak_frequency();
    const double range =
        shot.highest_speed * (shot.end_time - source.wavelet.onset()) - wavelength / 2;
    if (fires(source) && shot.padded.warn_of_echoes(thickness, source.position, wavelength, range))
      return;
  }
}

}  // namespace

Start strongest_start(const ShotOutline& shot) {
  const double courant = shot.highest_speed * shot.time_step / shot.padded.grid().spacing[0];
  Start strongest{shot.initial_peak};
  for (const stencil::Injection& injection : shot.injections) {
    const double pressure = shot.sources[injection.signal].wavelet.strength() *
                            std::abs(injection.weight) * courant * courant;
    if (pressure > strongest.pressure) strongest = {pressure, injection.signal};
  }
  return strongest;
}

void check_shot(const Deck& deck, const ShotOutline& shot) {
  if (shot.initial_peak == 0 && shot.sources.empty()) {
    throw deck["source"].error(
        "is missing, so nothing would move; add a [[source]], or an initial.pressure that is not "
        "0");
  }
  if (shot.initial_peak == 0 && std::ranges::none_of(shot.sources, fires)) {
    throw deck["source"].items().front()["amplitude"].error(
        "is 0, and no other source fires, so nothing would move; give another factor");
  }
  require_range(deck, shot);
  for (const Setting& probe : deck["probe"].items()) {
    const Setting position = probe["position"];
    if (position && shot.padded.is_on_free_face(position.vector())) {
      position.warn("lies on a free face, where the pressure is held at zero; move it inside");
    }
  }
  if (shot.end_time == 0) return;
  warn_of_late_sources(deck["source"], shot);
  const Setting thickness = deck["wave"]["absorbing_cells"];
  if (thickness && shot.padded.absorber().is_sponge) warn_of_thin_sponge(thickness, shot);
}

// The sources count as one box, so the cost for a point does not grow with their number.
std::function<double(const Point&)> earliest_arrival(const ShotOutline& shot) {
  if (shot.initial_peak > 0) return [](const Point&) { return 0.0; };
  Point low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};
  double onset = INFINITY;
  for (const Source& source : shot.sources) {
    if (!fires(source)) continue;
    onset = std::min(onset, source.wavelet.onset());
    for (int axis = 0; axis < 3; ++axis) {
      low.at(axis) = std::min(low.at(axis), source.position.at(axis));
      high.at(axis) = std::max(high.at(axis), source.position.at(axis));
    }
  }
  return [=, &padded = shot.padded, speed = shot.highest_speed](const Point& at) {
    return onset + padded.distance(at, low, high) / speed;
  };
}

}  // namespace spillway::wave
