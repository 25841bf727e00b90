// Decides when a run must stop early: on a signal, or before its time is up.
#pragma once

#include <optional>
#include <string>

#include "io/stopwatch.hpp"
#include "sim/comm/world.hpp"

namespace spillway {

// From now on SIGUSR1, SIGINT and SIGTERM ask for a stop; a second SIGINT kills. Call this before
// MPI starts, since a batch system's signal may come at any time.
void catch_stop_signals();

class StopWatcher {
 public:
  // The deadline is the earlier of `wall_seconds` on `since_launch` and the Slurm job's end.
  StopWatcher(const Stopwatch& since_launch, std::optional<double> wall_seconds);

  [[nodiscard]] double seconds_since_launch() const { return since_launch_.seconds(); }
  [[nodiscard]] bool has_deadline() const { return deadline_.has_value(); }

  // Why the run must stop now, if it must, given the time that going on and then stopping would
  // take. All ranks get the same answer. Collective.
  [[nodiscard]] std::optional<std::string> reason(const World& world, double seconds_needed) const;

 private:
  Stopwatch since_launch_;
  std::optional<double> deadline_;
};

}  // namespace spillway
