#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/solver.hpp"

namespace spillway::wave {

inline WordList tables() { return {"grid", "boundary", "wave", "initial", "source", "receivers"}; }

std::unique_ptr<Solver> make_solver(const Deck& deck);

}  // namespace spillway::wave
