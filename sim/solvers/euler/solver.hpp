#pragma once

#include "io/deck.hpp"
#include "sim/engine/solver.hpp"

namespace spillway::euler {

inline WordList tables() { return {"grid", "boundary", "gas", "initial"}; }

std::unique_ptr<Solver> make_solver(const Deck& deck);

}  // namespace spillway::euler
