// What a deck says of a shot, checked and put on the padded grid.
#pragma once

#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/wave/shot_checks.hpp"

namespace spillway::wave {

struct Shot {
  Shot(const Deck& deck, const Grid& model, std::vector<Source> fired);

  // The same with its sources moved, in a part of the model. The time step stays.
  [[nodiscard]] Shot with(std::vector<Source> moved, const Box& window) const;

  // That of the first source.
  [[nodiscard]] Point position() const { return sources.empty() ? Point{} : sources[0].position; }
  // A uniform density does not count, since it changes nothing.
  [[nodiscard]] bool has_density() const { return densities.least < densities.most; }
  [[nodiscard]] Medium medium() const;

  [[nodiscard]] ShotOutline outline() const {
    return {padded, sources, injections, speeds.most, time_step, end_time, initial_peak, fp64};
  }
  // With the warning of a grid that is too coarse.
  [[nodiscard]] Facts facts() const;

  bool fp64;
  std::vector<Source> sources;
  FieldFormula speed, density, pressure;
  ValueRange speeds, densities;  // In the whole model.
  PaddedGrid padded;
  std::vector<stencil::Injection> injections;
  double limit;  // Of the time step.
  double time_step = 0, end_time = 0, initial_peak = 0;
};

}  // namespace spillway::wave
