// From a deck of flow in a box to its lattice.
#pragma once

#include "sim/model/model.hpp"
#include "sim/physics/lbm/box_deck.hpp"

namespace spillway::lbm {

Units box_units(const Deck& deck, const BoxDeck& box);
Lattice box_lattice(const Deck& deck, const BoxDeck& box, const Units& units);

// The step at which `run.steps` or `run.end_time` ends the run.
Index last_step_of(const Setting& run, double time_step);

// Whether FP32 would lose the flow's own pressure beside the ambient one.
bool needs_wide_pressure(const BoxDeck& box);

// The lines of the plan that say how the deck's pressures are treated.
Facts pressure_facts(const BoxDeck& box, const Units& units);

}  // namespace spillway::lbm
