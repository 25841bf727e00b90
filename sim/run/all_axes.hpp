// `permeability.axis = "all"`: a run along each axis in a folder of its own, and one summary.
#pragma once

#include "sim/run/run.hpp"

namespace spillway {

bool asks_for_all_axes(const Job& job);

// As `run_job`. A resumed run skips the axes that have finished.
Outcome run_all_axes(Job job, const World& world, const RunOptions& options, StopFlag& stop);

}  // namespace spillway
