// Refreshes the ghost planes of the state before a pass.
#pragma once

#include "sim/comm/domain.hpp"
#include "sim/comm/halo_path.hpp"
#include "sim/device/device.hpp"

namespace spillway {

class Halo {
 public:
  using Arrays = std::span<const RingView>;

  explicit Halo(const Domain& domain) : domain_(domain) {}
  virtual ~Halo() = default;

  // Every rank makes the same calls in the same order. Once the work that `start` queues is done,
  // this rank's planes may be overwritten; once that of `finish` is, its ghosts may be read.
  virtual void start(Side side, int ghosts, Arrays state, Stream stream) = 0;
  virtual void finish(Side side, int ghosts, Arrays state, Stream stream) = 0;

  // The other ranks from which this one takes ghosts: through the host, and GPU to GPU.
  [[nodiscard]] std::vector<int> host_sources() const;
  [[nodiscard]] virtual std::vector<int> ipc_sources() const { return {}; }
  [[nodiscard]] virtual Index device_bytes() const { return 0; }

 protected:
  Domain domain_;
};

// For a state whose two ends are in host memory, which MPI reads and writes in place. It uses these
// arrays, and not those that its calls are given.
std::unique_ptr<Halo> make_host_halo(const Domain& domain, Halo::Arrays low, Halo::Arrays high);

// For a state on the device, or in managed memory. Planes pass through plain buffers. Making and
// destroying it are collective. `plane_bytes` covers all arrays of the state.
std::unique_ptr<Halo> make_staged_halo(const Domain& domain, Device& device, Index plane_bytes,
                                       HaloPath path);

// The most that a staged halo allocates for one side of one rank, in any one kind of buffer.
Index halo_buffer_bytes(int ghosts, Index plane_bytes);

}  // namespace spillway
