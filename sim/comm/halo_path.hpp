// How the ghosts of a state on the GPU reach another rank.
#pragma once

#include <cstdint>

namespace spillway {

enum class HaloPath : std::uint8_t {
  host,  // Through pinned memory and MPI.
  ipc,   // By CUDA IPC with each neighbour for which a probe succeeds, and else through the host.
  mpi,   // Through an MPI that takes device pointers.
};

// The buffers on each GPU that the path needs, for both sides together.
constexpr int device_boxes(HaloPath path) {
  if (path == HaloPath::host) return 0;
  return path == HaloPath::ipc ? 2 : 4;
}

}  // namespace spillway
