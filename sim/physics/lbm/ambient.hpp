// The part of the pressure that moves nothing: a uniform level, and the weight of the fluid where
// faces bear it. On the lattice it would only compress the fluid, so it is kept apart and added to
// the outputs.
#pragma once

#include "sim/physics/common/boundary.hpp"
#include "sim/physics/common/field_formula.hpp"

namespace spillway::lbm {

struct Ambient {
  double level = 0;
  Point weight{};  // Of a unit of volume: the density times the acceleration that faces bear.
  Point datum{};   // Where the hydrostatic head is zero.

  [[nodiscard]] bool has_weight() const { return weight != Point{}; }
  [[nodiscard]] double head(const Point& at) const {
    return weight[0] * (at[0] - datum[0]) + weight[1] * (at[1] - datum[1]) +
           weight[2] * (at[2] - datum[2]);
  }
  [[nodiscard]] double operator()(const Point& at) const { return level + head(at); }
};

// Moves the components of `acceleration` that faces bear into the result. Those that remain drive
// the flow: they lie along a periodic axis, or one with an outflow at both ends.
Ambient take_weight(Point& acceleration, double density, const FaceSettings& faces,
                    const Grid& grid);

// The ambient part of `[initial] pressure`, which may or may not include the head of `ambient`.
// Where there is an outflow face, the level is the mean over such faces. Otherwise it is the mean
// over the box, but a small one is left to the lattice unless forces on bodies would show it.
Ambient ambient_part(FieldFormula& pressure, const Ambient& ambient, const FaceSettings& faces,
                     const Grid& grid, bool has_bodies);

}  // namespace spillway::lbm
