// What a plan means for its user: speed, time, and what to ask of the batch system.
#pragma once

#include "sim/plan/placement.hpp"

namespace spillway {

struct CostEstimate {
  double mlups = 0;
  Index steps = 0;
  bool steps_are_a_guess = false;
  double seconds = 0;
  Index host_bytes = 0;  // Per rank, with the program's own needs.
  Index disk_bytes = 0;
};

CostEstimate estimate_cost(const Case& study, const Placement& placement);

// The plan as it is printed.
std::vector<Fact> plan_facts(const Case& study, const Placement& placement,
                             const std::string& machine);
WordList plan_warnings(const Case& study, const Placement& placement);

}  // namespace spillway
