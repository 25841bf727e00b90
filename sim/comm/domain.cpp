#include "sim/comm/domain.hpp"

#include "sim/device/host_memory.hpp"

namespace spillway {

void Domain::fill_ghosts(std::span<const RingView> arrays, Side side, int ghosts) const {
  const int tag = static_cast<int>(side);
  Messages messages;
  for (const Route& route : routes(side, ghosts)) {
    for (const RingView& array : arrays) {
      if (route.from == route.to) {
        copy_in_parallel(array.plane(route.ghost_begin), array.plane(route.source.begin),
                         route.source.size() * array.plane_bytes);
      } else if (route.from == comm_->rank()) {
        messages.send(route.to, tag, plane_bytes(array, route.source));
      } else {
        messages.receive(route.from, tag, plane_bytes(array, route.ghosts()));
      }
    }
  }
  messages.wait();
}

void Domain::fill_ghosts(const RingView& array) const {
  for (const Side side : both_sides) fill_ghosts({&array, 1}, side, ghosts_);
}

}  // namespace spillway
