// Puts a case on a machine: its kernels, its plan, and what that will cost.
#pragma once

#include "sim/plan/cards.hpp"
#include "sim/plan/cost_estimate.hpp"
#include "sim/plan/machine.hpp"

namespace spillway {

struct Placement {
  ModelKernels kernels;  // None for a card that is only named.
  WordList tiles;        // Of each of them.
  int ranks = 1;
  Budgets budgets;
  Rates rates;
  Plan plan;
  CostEstimate estimate;
};

// Loads the kernels, reads the free memory, measures the device, and plans for `ranks` ranks. All
// ranks get the same plan. Collective.
Placement place(const Case& study, const MpiCommunicator& comm, Machine& machine, int ranks);

// The plan for a card that need not be here, with as much host memory as it takes.
Placement place(const Case& study, const Card& card, int ranks);

// This rank's planes under a plan.
Domain domain_of(const Problem& problem, const MpiCommunicator& comm, const Plan& plan);

}  // namespace spillway
