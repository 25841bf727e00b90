// Large blocks of host memory.
#pragma once

#include "sim/device/buffer.hpp"

namespace spillway {

// Zeroed huge pages, first touched by all threads. They lie on `numa_node` if that is not negative
// and the node has room.
Buffer allocate_pages(Index bytes, int numa_node = -1);

// memcpy on all threads.
void copy_in_parallel(void* to, const void* from, Index bytes);

}  // namespace spillway
