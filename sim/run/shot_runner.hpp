// Runs one shot of a survey after another, on the ranks that share them.
#pragma once

#include "sim/model/survey.hpp"
#include "sim/run/run.hpp"

namespace spillway {

struct ShotResult {
  Exit code = Exit::finished;
  std::string message;
  WordList warnings;
  double updates = 0, stepping_seconds = 0;
  std::string traces;  // Of a finished shot, on the first of its ranks.
};

class ShotRunner {
 public:
  virtual ~ShotRunner() = default;

  // Collective among the runner's ranks.
  virtual ShotResult run(int shot) = 0;
};

// `context` has those ranks and their machine. All the arguments must outlive the runner.

// Each shot is an ordinary run in a folder of its own, with all the outputs that the deck asks for.
std::unique_ptr<ShotRunner> run_in_folders(const Case& study, const RunOptions& options,
                                           const RunContext& context);

// Shots give only traces. The device is not measured again, and a shot takes over the arrays of the
// one before it where it can. A shot that is stopped is lost.
std::unique_ptr<ShotRunner> run_for_traces(const Case& study, const Placement& largest,
                                           const StopWatcher& watcher, const RunContext& context);

}  // namespace spillway
