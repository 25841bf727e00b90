// Puts a job on this machine: a device and threads for each rank, its kernels, and a plan.
#pragma once

#include "sim/plan/cards.hpp"
#include "sim/setup/settings.hpp"

namespace spillway {

// A deck that has been read and checked.
struct Case {
  Deck deck;
  std::unique_ptr<Solver> solver;
  Settings settings;
};

struct Machine {
  std::unique_ptr<Device> device;
  int threads = 1;
  int ranks_on_device = 1, ranks_on_node = 1;
  std::string description;
  WordList warnings;
};

// Ranks take the visible GPUs in turn, and share out the cores that they have in common.
// Collective.
Machine open_machine(const MpiCommunicator& comm, Backend backend);

struct Placement {
  std::unique_ptr<Kernels> kernels;  // Null for a card that is only named.
  std::string tile;
  int ranks = 1;
  Budgets budgets;
  Rates rates;
  Plan plan;
};

// Loads the kernels, reads the free memory, measures the device, and plans for `ranks` ranks. All
// ranks get the same plan. Collective.
Placement place(const Case& study, const MpiCommunicator& comm, Machine& machine, int ranks);

// The plan for a card that need not be here, with as much host memory as it takes.
Placement place(const Case& study, const Card& card, int ranks);

// This rank's planes under a plan.
Domain domain_of(const Case& study, const MpiCommunicator& comm, const Plan& plan);

}  // namespace spillway
