#include "sim/comm/domain.hpp"

#include "sim/comm/shared_pages.hpp"
#include "sim/comm/tags.hpp"
#include "sim/device/host_memory.hpp"

namespace spillway {

void Domain::fill_ghosts(std::span<const RingView> from, std::span<const RingView> to, Side side,
                         int ghosts, const SharedPages* in_place) const {
  const int tag = tags::of(tags::ghosts, side);
  Messages messages;
  for (const Route& route : routes(side, ghosts)) {
    if (in_place != nullptr && in_place->serves(route)) continue;
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (route.from == route.to) {
        copy_in_parallel(to[i].plane(route.ghost_begin), from[i].plane(route.source.begin),
                         route.source.size() * from[i].plane_bytes);
      } else if (route.from == comm_->rank()) {
        messages.send(route.to, tag, plane_bytes(from[i], route.source));
      } else {
        messages.receive(route.from, tag, plane_bytes(to[i], route.ghosts()));
      }
    }
  }
  messages.wait();
}

void Domain::fill_ghosts(const RingView& array) const {
  for (const Side side : both_sides) fill_ghosts({&array, 1}, {&array, 1}, side, ghosts_);
}

}  // namespace spillway
