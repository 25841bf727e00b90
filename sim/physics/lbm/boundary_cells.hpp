// Lists the cells that the second kernel works out again, and where each of their links ends.
#pragma once

#include "sim/model/solver.hpp"
#include "sim/physics/lbm/moving_faces.hpp"
#include "sim/physics/lbm/obstacles.hpp"
#include "sim/physics/lbm/units.hpp"

namespace spillway::lbm {

struct Boundaries {
  const Grid& grid;
  const Lattice& lattice;
  const Units& units;
  const MovingFaces& faces;
  const Obstacles& obstacles;
};

// Sets the problem's limits on the side data.
void count_boundary_cells(const Boundaries& boundaries, Problem& problem);

SideData list_boundary_cells(const Boundaries& boundaries, PlaneRange stored);

}  // namespace spillway::lbm
