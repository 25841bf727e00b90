// A permeability along every axis: three runs, each in a folder of its own, and one summary.
#pragma once

#include "sim/run/run.hpp"

namespace spillway {

bool asks_for_all_axes(const Case& study);

// As `run_case`. A resumed run skips the axes that have finished.
Outcome run_all_axes(const Deck& deck, Case study, const RunOptions& options,
                     const RunContext& context);

}  // namespace spillway
