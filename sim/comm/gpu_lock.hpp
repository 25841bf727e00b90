// Has the ranks that share a GPU take their passes one after another. Left to itself, the driver
// switches between them every few milliseconds, in mid-kernel, which costs a tenth of its speed.
#pragma once

#include "sim/comm/mpi_communicator.hpp"
#include "sim/device/device.hpp"

namespace spillway {

class GpuLock {
 public:
  // Collective.
  GpuLock(const MpiCommunicator& comm, Device& device);

  // Before a pass's first kernel, and after its last. In between, a rank may not wait for anything
  // that a later rank does in its own turn.
  void lock() const;
  void unlock() const;

 private:
  Device* device_;
  int previous_ = -1, next_ = -1;
};

// The ranks on this node that use the same device, this one included. Collective.
std::vector<int> ranks_sharing(const MpiCommunicator& comm, const Device& device);

}  // namespace spillway
