#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::euler {

inline WordList tables() { return {"grid", "boundary", "gas", "initial"}; }

void build_model(const Deck& deck, Model& model);

}  // namespace spillway::euler
