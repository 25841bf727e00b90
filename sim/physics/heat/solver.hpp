#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/solver.hpp"

namespace spillway::heat {

inline WordList tables() { return {"grid", "boundary", "heat", "initial"}; }

std::unique_ptr<Solver> make_solver(const Deck& deck);

}  // namespace spillway::heat
