// What a plan means for its user: speed, time, and what to ask of the batch system.
#pragma once

#include "sim/model/case.hpp"
#include "sim/plan/planner.hpp"

namespace spillway {

// The program, MPI, the CUDA context, and buffers that do not grow with the run.
constexpr Index program_bytes = Index{1536} << 20;

struct CostEstimate {
  double mlups = 0;
  Index steps = 0;
  bool steps_are_a_guess = false;
  bool is_open_ended = false;      // Nothing says how long it takes, so `steps` is a round number.
  bool may_settle_sooner = false;  // `steps` is only the most that the deck allows.
  double seconds = 0;
  std::optional<double> setup_seconds;  // Known only if the case has been rehearsed.

  // These are upper estimates. Host memory is that of each rank, without the program itself.
  Index host_bytes = 0;
  Index beside_state_bytes = 0;  // The part that is geometry, traces and the outputs' buffers.
  Index disk_bytes = 0;
  // For copies from which snapshots and checkpoints are written while the run goes on. It is part
  // of `host_bytes`, unless the state lives on the host too.
  Index spool_bytes = 0;

  // The planner leaves a twentieth of a job's memory alone.
  [[nodiscard]] Index job_bytes() const { return host_bytes + host_bytes / 16 + program_bytes; }
};

// `clock_end` is the step at which an adaptive clock is likely to end, if it has run for a while.
CostEstimate estimate_cost(const Case& study, const Plan& plan, const Budgets& budgets,
                           std::optional<Index> clock_end = {});

}  // namespace spillway
