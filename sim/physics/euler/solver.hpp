#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/solver.hpp"

namespace spillway::euler {

inline WordList tables() { return {"grid", "boundary", "gas", "initial"}; }

std::unique_ptr<Solver> make_solver(const Deck& deck);

}  // namespace spillway::euler
