// The solvers that a deck can name.
#pragma once

#include "sim/plan/placement.hpp"

namespace spillway {

// Reads and checks all of the deck. Allocates nothing of size.
Job read_job(Deck deck);

}  // namespace spillway
