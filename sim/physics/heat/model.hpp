#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::heat {

inline WordList tables() { return {"grid", "boundary", "heat", "initial", "body"}; }

void build_model(const Deck& deck, Model& model);

}  // namespace spillway::heat
