#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::heat {

inline WordList tables() { return {"grid", "boundary", "heat", "initial"}; }

void build_model(const Deck& deck, Model& model);

}  // namespace spillway::heat
