// Checksums of a deck's input files, by which a resumed run knows that they are the same.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/comm/mpi_communicator.hpp"

namespace spillway {

// Records the content of each key's files among the deck's values, unless it is there already. The
// ranks share the reading, and the result depends on neither their number nor the files' names.
// Collective.
void record_input_contents(const Deck& deck, const MpiCommunicator& comm);

// Takes them from a deck that names the same files.
void copy_input_contents(const Deck& from, const Deck& to);

}  // namespace spillway
