// What the cells of bodies that conduct heat are made of, in the units of a step.
#pragma once

#include "sim/model/roles.hpp"
#include "sim/physics/lbm/link_walls.hpp"
#include "sim/physics/thermal/thermal_deck.hpp"

namespace spillway::thermal {

// As the materials field holds it.
struct Solid {
  float resistance = INFINITY, lightness = 0, heating = 0;
};

struct ConductingBodies {
  // The obstacles must have been voxelised. Collective.
  ConductingBodies(const ThermalDeck& deck, const lbm::LinkWalls& walls, double time_step,
                   const Domain& domain);

  std::vector<Solid> solids;  // For each body, conducting or not.
  std::vector<TimedSource> timed_powers;
  double momentum = 0;  // As in `Medium`.
  Facts warnings;
};

}  // namespace spillway::thermal
