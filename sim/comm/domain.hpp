// One rank's share of a grid.
#pragma once

#include "kernels/common/ring.hpp"
#include "sim/comm/mpi_communicator.hpp"
#include "sim/comm/partition.hpp"

namespace spillway {

class Domain {
 public:
  Domain(const MpiCommunicator& comm, int planes, bool periodic, int ghosts)
      : Domain(comm, {planes, periodic, comm.size()}, ghosts) {}
  Domain(const MpiCommunicator& comm, const Partition& partition, int ghosts)
      : comm_(&comm), partition_(partition), ghosts_(ghosts) {}

  [[nodiscard]] const MpiCommunicator& comm() const { return *comm_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  [[nodiscard]] int ghosts() const { return ghosts_; }
  [[nodiscard]] PlaneRange owned() const { return partition_.owned(comm_->rank()); }
  [[nodiscard]] PlaneRange stored() const { return partition_.stored(comm_->rank(), ghosts_); }

  [[nodiscard]] std::vector<Route> routes(Side side, int ghosts) const {
    return partition_.routes(comm_->rank(), side, ghosts);
  }

  // Fills the nearest `ghosts` ghost planes of arrays in host memory from their owners. Each
  // rank gives its own planes from `from`. Collective.
  void fill_ghosts(std::span<const RingView> from, std::span<const RingView> to, Side side,
                   int ghosts) const;
  void fill_ghosts(const RingView& array) const;

 private:
  const MpiCommunicator* comm_;
  Partition partition_;
  int ghosts_;
};

// Consecutive planes of an array that holds every stored plane.
inline std::span<std::byte> plane_bytes(const RingView& array, PlaneRange planes) {
  return {array.plane(planes.begin), static_cast<std::size_t>(planes.size() * array.plane_bytes)};
}

}  // namespace spillway
