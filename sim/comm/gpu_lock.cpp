#include "sim/comm/gpu_lock.hpp"

#include <algorithm>

#include "sim/comm/tags.hpp"

namespace spillway {

std::vector<int> ranks_sharing(const MpiCommunicator& comm, const Device& device) {
  const std::string identity = device.identity();
  const auto all = comm.gather<char>(identity);
  std::vector<int> ranks = comm.node_ranks();
  std::erase_if(ranks, [&](int rank) { return !std::ranges::equal(all[rank], identity); });
  return ranks;
}

GpuLock::GpuLock(const MpiCommunicator& comm, Device& device) : device_(&device) {
  const std::vector<int> ranks = ranks_sharing(comm, device);
  const auto self = std::ranges::find(ranks, comm.rank());
  if (self != ranks.begin()) previous_ = self[-1];
  if (self + 1 != ranks.end()) next_ = self[1];
}

void GpuLock::lock() const {
  if (previous_ < 0) return;
  Messages messages;
  messages.receive(previous_, tags::gpu_lock, {});
  messages.wait();
}

void GpuLock::unlock() const {
  if (previous_ >= 0 || next_ >= 0) device_->synchronize();
  if (next_ < 0) return;
  Messages messages;
  messages.send(next_, tags::gpu_lock, {});
  messages.wait();
}

}  // namespace spillway
