// A pass as data: a list of operations, and the earlier ones that each must wait for.
#pragma once

#include <functional>

#include "sim/comm/partition.hpp"
#include "sim/schedule/wavefront.hpp"

namespace spillway {

enum class Action : std::uint8_t {
  start_halo,
  finish_halo,
  fetch,
  level,
  copy_back,  // From the scratch ring to the state ring, at the end of an odd pass.
  observe,
  release,
  save_seam,  // See `Sweep::joined`.
  load_seam,
};

struct Operation {
  Action action = Action::level;
  PlaneRange planes;
  int steps_done = 0;  // The steps of the pass that the planes have behind them.
  int stage = 0;       // Of a level.
  int steps = 1;       // That a level takes.
  int shift = 0;       // The planes are ghosts, and stand for those this far above them.
  int seam_slot = 0;   // Where the first of them is saved.
  Side side = Side::low;
  std::vector<int> after;
};

// Any order that respects `after` gives the same result; the list's own order is one.
struct Schedule {
  int steps = 0;
  int ghosts = 0;
  std::vector<Operation> operations;
};

// The steps of a pass, as its levels take them: one at a time, or a leap.
using Strides = std::vector<int>;

// Leaps wherever they pass over no step that `is_observed`, counted from the start of the pass.
Strides make_strides(const Sweep& sweep, int steps, const std::function<bool(int)>& is_observed);

// A pure function. A pass of no steps only observes.
Schedule make_schedule(const Scheme& scheme, const Sweep& sweep, const Partition& partition,
                       int rank, const Strides& strides);

// Where the scheme's ring `index` lies after some steps of a pass.
int ring_after(const Scheme& scheme, int index, int steps_done);

// A range of one ring that an operation reads or writes on the device.
struct Access {
  int ring;
  PlaneRange planes;
  bool writes;
};

// What a level, copy or observer touches, clipped to the planes that exist.
std::vector<Access> kernel_accesses(const Scheme& scheme, const Operation& operation,
                                    PlaneRange stored);

}  // namespace spillway
