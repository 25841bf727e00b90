// Upper estimates of all that a run holds in host memory and writes to disk.
#pragma once

#include "sim/plan/placement.hpp"

namespace spillway {

// On each rank, without the program itself.
Index host_bytes(const Case& study, const Placement& placement);
// The part of that which the planner does not see: geometry, traces, and the outputs' buffers.
Index side_host_bytes(const Case& study, const Placement& placement);

Index disk_bytes(const Case& study, Index steps);

}  // namespace spillway
