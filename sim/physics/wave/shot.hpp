// What a deck says of a shot, checked and put on the padded grid.
#pragma once

#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/wave/shot_checks.hpp"

namespace spillway::wave {

struct Shot {
  Shot(const Deck& deck, const Grid& model);

  [[nodiscard]] ShotOutline outline() const {
    return {padded, sources, injections, speeds.most, time_step, end_time, initial_peak, fp64};
  }
  // With the warning of a grid that is too coarse.
  [[nodiscard]] Facts facts() const;

  bool fp64;
  std::vector<Source> sources;
  FieldFormula speed, pressure;
  ValueRange speeds;
  PaddedGrid padded;
  std::vector<stencil::Injection> injections;
  double limit;  // Of the time step.
  double time_step = 0, end_time = 0, initial_peak = 0;
};

}  // namespace spillway::wave
