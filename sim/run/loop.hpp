// Steps a simulation to the end of its run, or until it must stop.
#pragma once

#include "sim/output/outputs.hpp"
#include "sim/output/summary.hpp"
#include "sim/run/stop.hpp"

namespace spillway {

// `outcome` is kept up to date, so that it tells how far a run came that throws. Collective.
void run_loop(const Case& study, Simulation& simulation, Outputs& outputs, RunLog& log,
              const StopWatcher& stop, const Plan& plan, Outcome& outcome);

}  // namespace spillway
