// What a deck says of flow in a box, in the user's units.
#pragma once

#include "sim/solvers/lbm/moving_faces.hpp"
#include "sim/solvers/lbm/obstacles.hpp"
#include "sim/solvers/lbm/units.hpp"

namespace spillway::lbm {

struct BoxDeck {
  explicit BoxDeck(const Deck& deck);

  Grid grid;
  FaceSettings faces;
  MovingFaces moving;
  Obstacles obstacles;
  std::array<FieldFormula, 3> velocity;
  FieldFormula pressure;
  double density = 1;
  Point acceleration{};
  FlowScales scales{};
  double peak_pressure = 0;
};

}  // namespace spillway::lbm
