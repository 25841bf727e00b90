// The heat solver for decks that its tiled stencil cannot take: those with bodies, a capacity that
// varies, a power density, flux or convective faces, or formulas of time.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::heat {

void build_assembly(const Deck& deck, Model& model);

}  // namespace spillway::heat
