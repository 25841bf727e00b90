// The solvers that a deck can name.
#pragma once

#include "sim/plan/placement.hpp"

namespace spillway {

// Reads and checks all of the deck. Allocates nothing of size.
Case read_case(Deck deck);

}  // namespace spillway
