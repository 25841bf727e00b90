// `permeability.axis = "all"`: a run along each axis in a folder of its own, and one summary.
#pragma once

#include "sim/run/run.hpp"

namespace spillway {

bool asks_for_all_axes(const Case& study);

// As `run_case`. A resumed run skips the axes that have finished.
Outcome run_all_axes(Case study, const MpiCommunicator& comm, const RunOptions& options, StopFlag& stop);

}  // namespace spillway
