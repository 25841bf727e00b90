// Checks that the fluid which crosses a `velocity` face has somewhere to go.
#pragma once

#include "sim/physics/lbm/boundary_cells.hpp"

namespace spillway::lbm {

// Refuses a region without an outflow face whose inlets are far from balanced. Warns of a small
// imbalance that will change the density within `steps`, and of an inlet that bodies cover.
// Collective.
Facts check_inlets(const Boundaries& boundaries, const Domain& domain, Index steps);

}  // namespace spillway::lbm
