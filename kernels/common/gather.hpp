// Copies the raw values of chosen cells out of a ring, for probes.
#pragma once

#include "kernels/common/ring.hpp"

namespace spillway {

struct CellAddress {
  int z, in_plane;
  auto operator<=>(const CellAddress&) const = default;
};

// The values land as [field][cell], like a plane of `out_cells` cells.
struct Gather {
  RingView ring;
  int fields, element_bytes;
  const CellAddress* cells;
  Index count;
  std::byte* out;  // Where the first cell's first field goes.
  Index out_cells;

  [[nodiscard]] SPILLWAY_HD Index values() const { return count * fields; }

  SPILLWAY_HD void move(Index value) const {
    const Index field = value / count, i = value % count;
    const std::byte* from = ring.plane(cells[i].z) + field * (ring.plane_bytes / fields);
    std::byte* to = out + field * out_cells * element_bytes;
    const auto as = [&](auto word) {
      using Word = decltype(word);
      reinterpret_cast<Word*>(to)[i] = reinterpret_cast<const Word*>(from)[cells[i].in_plane];
    };
    if (element_bytes == 8) return as(double{});
    if (element_bytes == 4) return as(float{});
    if (element_bytes == 2) return as(std::int16_t{});
    return as(std::uint8_t{});
  }
};

}  // namespace spillway
