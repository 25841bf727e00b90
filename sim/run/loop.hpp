// Steps a simulation and writes what falls due, until it ends, diverges or is told to stop.
#pragma once

#include "sim/run/stop.hpp"
#include "sim/output/summary.hpp"

namespace spillway {

// Collective. `outcome` is kept up to date, so that it still tells how far a run came if this
// throws.
void run_loop(const Case& study, Simulation& simulation, Console& console, const StopWatcher& stop,
              const Plan& plan, Outcome& outcome);

}  // namespace spillway
