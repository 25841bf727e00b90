// What a flow must check and set once it carries heat.
#pragma once

#include "sim/physics/lbm/box_deck.hpp"

namespace spillway::lbm {

// Refuses a face through which fluid must enter, if it has no temperature.
void require_inlet_temperatures(const BoxDeck& box);

Buoyancy buoyancy_on_lattice(const thermal::ThermalDeck& heat, const Units& units,
                             Precision precision);

// Of walls that exchange heat through a boundary layer that the grid does not resolve.
WordList heat_warnings(const BoxDeck& box);

}  // namespace spillway::lbm
