// The [[section]] planes, and their table: what flows through each, and at what pressure.
#pragma once

#include "sim/physics/lbm/box_geometry.hpp"

namespace spillway::lbm {

// Does nothing if the deck has none. The model must have its quantities.
void add_sections(const Setting& list, const Flow& flow, BoxGeometry& geometry, Model& model);

}  // namespace spillway::lbm
