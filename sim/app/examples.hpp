// The decks of inputs/, which the build puts into the program so that it needs no data folder.
#pragma once

#include <filesystem>

#include "io/base/words.hpp"
#include "sim/comm/mpi_communicator.hpp"

namespace spillway {

WordList example_names();

// Copies a deck and the files that it names into a folder, and returns their names, the deck's
// first. A file that differs from its copy is never replaced.
WordList copy_example(const std::string& name, const std::filesystem::path& folder);

// Lists the examples if `name` is empty, and else copies one to the working directory. Collective.
void example_command(const MpiCommunicator& comm, const std::string& name);

}  // namespace spillway
