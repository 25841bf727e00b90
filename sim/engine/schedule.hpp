// A pass as data: a list of operations, and the earlier ones that each must wait for.
#pragma once

#include "sim/comm/partition.hpp"
#include "sim/engine/wavefront.hpp"

namespace spillway {

enum class Action : std::uint8_t {
  start_halo,
  finish_halo,
  fetch,
  level,
  copy_back,  // From the scratch ring to the state ring, at the end of an odd pass.
  observe,
  release,
};

struct Operation {
  Action action = Action::level;
  PlaneRange planes;
  int steps_done = 0;  // The steps of the pass that the planes have behind them.
  int stage = 0;       // Of a level.
  Side side = Side::low;
  std::vector<int> after;
};

// Any order that respects `after` gives the same result; the list's own order is one.
struct Schedule {
  int steps = 0;
  int ghosts = 0;
  std::vector<Operation> operations;
};

// A pure function. A pass of no steps only observes.
Schedule make_schedule(const Scheme& scheme, const Sweep& sweep, const Partition& partition,
                       int rank, int steps);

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
