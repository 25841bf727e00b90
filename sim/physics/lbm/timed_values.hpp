// The faces and the acceleration of a box that follow formulas of time.
#pragma once

#include "kernels/lbm/timed_faces.hpp"
#include "sim/physics/lbm/box_deck.hpp"

namespace spillway::lbm {

// The indices of those conditions. Refuses a deck whose timed faces the kernels cannot take.
std::vector<int> timed_conditions(const BoxDeck& box);

// Flow rates are exact only once the geometry is prepared.
TimedValues timed_values(const BoxDeck& box, const Units& units);

}  // namespace spillway::lbm
