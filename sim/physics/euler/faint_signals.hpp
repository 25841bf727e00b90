// What FP32 would round away in a gas: small variations on a large pressure or a high speed.
#pragma once

#include "io/base/words.hpp"
#include "io/input/field_file.hpp"
#include "kernels/euler/stage.hpp"

namespace spillway::euler {

// The gas at the start and at the inflows, in the order of a primitive state.
struct GasSurvey {
  std::array<ValueRange, field::with_scalar> ranges;
  std::array<double, field::with_scalar> noise{};  // The highest amplitudes.
  double energy_ratio = 1;                         // The highest total energy over the internal.

  void include(const Gas<double>& gas, const Primitive<double, field::with_scalar>& state);
};

// Warnings for a run in FP32.
WordList faint_signals(const Setup& setup, const GasSurvey& survey);

}  // namespace spillway::euler
