// The solvers, by the names that decks give them.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/case.hpp"

namespace spillway {

// Reads and checks the whole deck.
Case read_case(const Deck& deck);

}  // namespace spillway
