// One rank's share of a grid.
#pragma once

#include "kernels/common/ring.hpp"
#include "sim/comm/partition.hpp"
#include "sim/comm/world.hpp"

namespace spillway {

class Domain {
 public:
  Domain(const World& world, int planes, bool periodic, int ghosts)
      : world_(&world), partition_{planes, periodic, world.size()}, ghosts_(ghosts) {}

  [[nodiscard]] const World& world() const { return *world_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  [[nodiscard]] int ghosts() const { return ghosts_; }
  [[nodiscard]] PlaneRange owned() const { return partition_.owned(world_->rank()); }
  [[nodiscard]] PlaneRange stored() const { return partition_.stored(world_->rank(), ghosts_); }

  [[nodiscard]] std::vector<Route> routes(Side side, int ghosts) const {
    return partition_.routes(world_->rank(), side, ghosts);
  }

  // Fills the nearest `ghosts` ghost planes of arrays in host memory from their owners. Collective.
  void fill_ghosts(std::span<const RingView> arrays, Side side, int ghosts) const;
  void fill_ghosts(const RingView& array) const;

 private:
  const World* world_;
  Partition partition_;
  int ghosts_;
};

// Consecutive planes of an array that holds every stored plane.
inline std::span<std::byte> plane_bytes(const RingView& array, PlaneRange planes) {
  return {array.plane(planes.begin), static_cast<std::size_t>(planes.size() * array.plane_bytes)};
}

}  // namespace spillway
