// The loads that the ambient hydrostatic pressure puts on bodies.
#pragma once

#include "sim/physics/lbm/ambient.hpp"
#include "sim/physics/lbm/obstacles.hpp"

namespace spillway::lbm {

// A force and a moment for each part, in the user's units. A body's parts add up to the weight of
// the fluid that it displaces in the box, even where it rests on a face or on another body. Each
// part has the pressure on its own wet surface, and a share of what is left. Collective.
std::vector<double> buoyancy(const Obstacles& obstacles, const Grid& grid, const Ambient& ambient,
                             const Domain& domain);

}  // namespace spillway::lbm
