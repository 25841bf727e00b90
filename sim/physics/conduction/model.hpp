#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::conduction {

inline WordList tables() { return {"conduction", "phase", "grid"}; }

// Steady conduction through the image of a [conduction] table.
void build_model(const Deck& deck, Model& model);

}  // namespace spillway::conduction
