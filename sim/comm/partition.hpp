// Which rank owns which planes, and where ghost planes come from.
#pragma once

#include <array>
#include <vector>

#include "kernels/common/extent.hpp"

namespace spillway {

// The side of a rank on which ghost planes lie.
enum class Side : std::uint8_t { low, high };
constexpr std::array<Side, 2> both_sides{Side::low, Side::high};

// A run of ghost planes that one rank owns. `from` may equal `to`.
struct Route {
  int from, to;
  PlaneRange source;  // As the owner numbers them.
  int ghost_begin;    // As the receiver does.

  [[nodiscard]] PlaneRange ghosts() const { return {ghost_begin, ghost_begin + source.size()}; }
};

struct Partition {
  int planes = 1;
  bool periodic = false;
  int ranks = 1;
  int lean = 0;  // Every border between two ranks lies higher by this than in an even split.

  // Ranks beyond `ranks`, or beyond the number of planes, own none.
  [[nodiscard]] PlaneRange owned(int rank) const;
  [[nodiscard]] int owner(int z) const;

  // A rank's own planes with up to `ghosts` more on each side.
  [[nodiscard]] PlaneRange stored(int rank, int ghosts) const;

  // The routes to and from `rank`, in an order on which all ranks agree. Ghosts may come from
  // several ranks, and wrap round the grid more than once.
  [[nodiscard]] std::vector<Route> routes(int rank, Side side, int ghosts) const;
};

}  // namespace spillway
