// summary.json, and the lines that close a run.
#pragma once

#include "io/output/output_folder.hpp"
#include "sim/execute/simulation.hpp"
#include "sim/output/reporter.hpp"
#include "sim/plan/placement.hpp"

namespace spillway {

struct Outcome {
  Exit code = Exit::finished;
  std::string message;  // Why, unless it finished.
  Index step = 0;
  double time = 0;
  // Of the traces or the surface that an earlier invocation left. An earlier state never replaces
  // them.
  Index step_of_earlier_files = -1;
  // Of this invocation.
  Index steps_taken = 0, replays = 0;
  double setup_seconds = 0, stepping_seconds = 0;

  void reach(Index reached, const Clock& clock) { step = reached, time = clock.time_at(reached); }

  [[nodiscard]] double mlups(const Problem& problem) const {
    const double updates =
        static_cast<double>(problem.grid.cells.volume()) * static_cast<double>(steps_taken);
    return stepping_seconds > 0 ? updates / stepping_seconds * 1e-6 : 0;
  }
};

const char* status_of(Exit code);

// "none", "ipc", "host", "mixed" or "mpi", and a line that says which ranks use what. Collective.
Fact describe_halos(Simulation& simulation);

// The entries that a run and a survey share. The checksum and the results are still empty.
Json start_summary(const Case& study, const Machine& machine, const Placement& placement,
                   const Outcome& outcome, int ranks);

// Collective.
void write_summary(const Case& study, const Machine& machine, const Placement& placement,
                   Simulation& simulation, const Outcome& outcome, RunLog& log);

// The rest is for rank 0 alone.

// The step whose results a summary holds; -1 if there is none, or its run failed or diverged.
Index step_of_results(const std::filesystem::path& summary);

// Before a run steps on. What a crash leaves must not be taken as finished, so the summary gets
// another name, which it keeps until `publish_summary` has one that has come as far.
void set_summary_aside(const OutputNames& names);
void publish_summary(const OutputNames& names, const Json& summary);

}  // namespace spillway
