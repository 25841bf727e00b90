// The device and the threads that a rank has.
#pragma once

#include "sim/model/case.hpp"

namespace spillway {

// This rank's fair share of the cores that it has in common with others. Collective.
int fair_threads(const MpiCommunicator& comm);

struct Machine {
  std::unique_ptr<Device> device;
  int threads = 1;
  int ranks_on_device = 1, ranks_on_node = 1;
  std::string description;
  WordList warnings;
};

// Ranks take the visible GPUs in turn. The threads are those that OpenMP gives. Collective.
Machine open_machine(const MpiCommunicator& comm, Backend backend);

}  // namespace spillway
