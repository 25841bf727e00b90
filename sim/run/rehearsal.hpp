// The planner times bare kernels. In a small case boundary cells, observers and launches can take
// most of a step, and it is quick to set up, so `plan` times its first steps instead.
#pragma once

#include "io/base/stopwatch.hpp"
#include "sim/plan/placement.hpp"

namespace spillway {

// Corrects the placement's estimate, if the case is small and is planned for these ranks. It writes
// no files. Collective.
void rehearse(const Case& study, const MpiCommunicator& comm, Machine& machine,
              const Stopwatch& since_launch, Placement& placement);

}  // namespace spillway
