// The share of a tunnel's cross-section that each body takes.
#pragma once

#include "sim/model/model.hpp"
#include "sim/physics/lbm/box_deck.hpp"

namespace spillway::lbm {

// Adds it to the results, and warns if it spoils a body's coefficients. A box is a tunnel if fluid
// is driven through its faces along exactly one axis; any other box gets nothing.
void add_blockage(const BoxDeck& box, Model& model);

}  // namespace spillway::lbm
