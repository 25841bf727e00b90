// Runs the shots of a survey, and gathers their traces in one file.
#pragma once

#include "sim/run/run.hpp"

namespace spillway {

// As `run_case`. A resumed run skips the shots that traces.sgy holds.
Outcome run_survey(const Case& study, const RunOptions& options, const RunContext& context);

}  // namespace spillway
