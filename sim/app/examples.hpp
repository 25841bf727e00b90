// The decks of inputs/, which the build puts into the program so that it needs no data folder.
#pragma once

#include "io/base/words.hpp"
#include "sim/comm/mpi_communicator.hpp"

namespace spillway {

WordList example_names();

// Lists the examples if `name` is empty. Else copies that deck, and the files that it names, into
// the working directory; a file that differs from its copy is never replaced. Collective.
void example_command(const MpiCommunicator& comm, const std::string& name);

}  // namespace spillway
