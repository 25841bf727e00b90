// The tags of messages between two ranks. Those of the halos come in pairs, one for each side.
#pragma once

#include "sim/comm/partition.hpp"

namespace spillway::tags {

constexpr int ghosts = 0, ipc_packed = 2, ipc_taken = 4, pages_ready = 6, pages_taken = 8;
constexpr int seam = 10, gpu_lock = 11, merge = 12, traces = 13, ends = 14;

constexpr int of(int pair, Side side) { return pair + static_cast<int>(side); }

}  // namespace spillway::tags
