// Where a cell lies in a shock, the scheme needs more damping to keep the front in one piece.
//
// `cells(f, i, j, k)` is field f at an offset from the cell, in the frame of an axis.
#pragma once

#include <type_traits>

#include "kernels/euler/gas.hpp"

namespace spillway::euler {

// Whether a condition that seldom holds does so for a number, or in any lane of a vector.
template <class Real, class Condition>
SPILLWAY_HD bool holds_anywhere(Condition condition) {
  if constexpr (std::is_floating_point_v<Real>) {
    return __builtin_expect(condition, false);
  } else {
    return __builtin_expect(Real::any(condition), false);
  }
}

// The jumps in pressure from one neighbour of cell i to the other, summed over the two other axes.
template <class Cells>
SPILLWAY_HD auto sideways_jump(const Cells& cells, int i) {
  using field::pressure;
  return magnitude(cells(pressure, i, 1, 0) - cells(pressure, i, -1, 0)) +
         magnitude(cells(pressure, i, 0, 1) - cells(pressure, i, 0, -1));
}

// Whether a shock cuts the face below the cell, so that both of the face's cells lie in it. The
// thresholds are low enough to take in the shock's tail. The gas must be compressed as well, so a
// rarefaction or the weight of an atmosphere does not count.
template <class Real, class Cells>
SPILLWAY_HD auto is_cut_by_shock(const Cells& cells) {
  using namespace field;
  const auto is_steep = [&](int i) {
    return Real(0.05) * cells(pressure, i) < sideways_jump(cells, i);
  };
  // The gas closes in at more than about a sixtieth of the speed of sound.
  const auto is_compressed = [&](int i) {
    const Real closing = (cells(velocity + 1, i, -1, 0) - cells(velocity + 1, i, 1, 0)) +
                         (cells(velocity + 2, i, 0, -1) - cells(velocity + 2, i, 0, 1));
    return Real(4e-4) * cells(pressure, i) < cells(density, i) * closing * magnitude(closing);
  };
  auto is_cut = is_steep(0);
  if (holds_anywhere<Real>(is_cut))
    is_cut = is_cut && is_steep(-1) && is_compressed(0) && is_compressed(-1);
  return is_cut;
}

// The share of its slopes that a cell keeps. Steep slopes make a shock oscillate if it stands or
// creeps against the flow, whatever the flux. So they are flattened, in the manner of Colella and
// Woodward (1984, appendix), where gas slows as it runs into a pressure that is `onset` times
// higher. A shock that runs into still gas is left sharp. The share falls gently, since one that
// reacts sharply shakes the front too.
template <class Real, class Cells>
SPILLWAY_HD Real flattening(const Cells& cells, Real onset) {
  const Real below = cells(field::pressure, -1), above = cells(field::pressure, 1);
  const auto is_steep = Real(0.08) * cells(field::pressure, 0) < magnitude(above - below);
  if (!holds_anywhere<Real>(is_steep)) return Real(1);
  const Real from_below = cells(field::velocity, -1), from_above = cells(field::velocity, 1);
  const auto is_braked =
      from_above < from_below && Real(0) < (from_below + from_above) * (above - below);
  const Real ratio = onset * lesser(below, above) / greater(below, above);
  return choose(is_steep && is_braked && ratio < Real(1), fused(Real(0.6), ratio, Real(0.4)),
                Real(1));
}

// A test for all three axes at once, with a lower threshold than the two above. Where it fails they
// find nothing, so a driver may skip them and get the same bits.
template <class Real, class Cells>
SPILLWAY_HD auto may_be_in_shock(const Cells& cells) {
  const Real jump = magnitude(cells(field::pressure, 1) - cells(field::pressure, -1));
  return Real(0.045) * cells(field::pressure, 0) < jump + sideways_jump(cells, 0);
}

}  // namespace spillway::euler
