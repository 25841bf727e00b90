// A pass as data: a list of operations, and the earlier ones that each must wait for.
#pragma once

#include "sim/model/problem.hpp"
#include "sim/schedule/step_groups.hpp"
#include "sim/schedule/wavefront.hpp"

namespace spillway {

enum class Action : std::uint8_t {
  start_halo,
  finish_halo,
  fetch,
  stage,
  copy_back,  // From a scratch field to the state, at the end of an odd pass.
  observe,
  release,
  save_wrap,  // See `Sweep::wraps`.
  load_wrap,
  pack_seams,  // See `Sweep::has_seams`. The `planes` of these two are slots.
  pass_seams,
};

struct Operation {
  Action action = Action::stage;
  PlaneRange planes;
  int steps_done = 0;  // The steps of the pass that the planes have behind them.
  int swaps_done = 0;  // Fused steps count as one.
  int stage = 0;       // Within the step.
  int steps = 1;       // More than one if they are fused.
  int shift = 0;       // The planes are ghosts, and stand for those this far above them.
  int wrap_slot = 0;   // Where the first of them is saved.
  Side side = Side::low;
  std::vector<int> after;
};

// Any order that respects `after` gives the same result; the list's own order is one.
struct Schedule {
  int steps = 0;
  int ghosts = 0;
  bool wraps = false;
  std::vector<Operation> operations;
};

// A pure function. A pass of no steps only observes.
Schedule make_schedule(const Problem& problem, const Sweep& sweep, const Partition& partition,
                       int rank, const StepGroups& groups);

// Planes of one field that a kernel reads or writes.
struct Access {
  FieldId field;
  PlaneRange planes;
  bool writes;
};

// What a stage, a copy or an observer touches, clipped to the planes that exist.
std::vector<Access> kernel_accesses(const Problem& problem, const Operation& operation,
                                    PlaneRange stored);

}  // namespace spillway
