// A run from its folder to its summary.
#pragma once

#include "io/output/output_folder.hpp"
#include "sim/run/stop.hpp"
#include "sim/output/summary.hpp"

namespace spillway {

struct RunOptions {
  IfPresent if_present = IfPresent::refuse;
  std::filesystem::path trace;
  Stopwatch since_launch;
};

// Collective. What goes wrong once stepping has begun is returned rather than thrown, if the ranks
// can agree on it.
Outcome run_case(const Case& study, const MpiCommunicator& comm, const RunOptions& options, StopFlag& stop);

}  // namespace spillway
