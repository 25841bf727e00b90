// Finds the stretches of a tile column that no face, sponge or solid affects.
#pragma once

#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

struct Stretch {
  int end;  // Its planes run from the column's first up to this one.
  bool is_open;
};

SPILLWAY_HD Stretch next_stretch(const Lattice& lattice, const Box& column) {
  const int z = column.low[2], end = column.high[2];
  if (!lattice.has_mask) return {end, true};
  const auto clear_of_faces = [&](int axis) {
    constexpr int far = 1 << 30;
    if (lattice.faces[axis][0] == Face::periodic) return PlaneRange{-far, far};
    return PlaneRange{std::max(1, lattice.sponge.cells[axis][0]),
                      lattice.cells[axis] - std::max(1, lattice.sponge.cells[axis][1])};
  };
  const Box& solids = lattice.near_solids;
  bool meets_solids = true;
  SPILLWAY_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    const PlaneRange clear = clear_of_faces(axis);
    if (column.low[axis] < clear.begin || column.high[axis] > clear.end) return {end, false};
    meets_solids = meets_solids && column.low[axis] < solids.high[axis] &&
                   solids.low[axis] < column.high[axis];
  }

  PlaneRange open = clear_of_faces(2);
  if (meets_solids) {
    // Ghost planes repeat the solids elsewhere.
    if (lattice.faces[2][0] == Face::periodic) return {end, false};
    if (z < solids.low[2] && open.begin < solids.low[2]) {
      open.end = std::min(open.end, solids.low[2]);
    } else {
      open.begin = std::max(open.begin, solids.high[2]);
    }
  }
  if (open.empty() || z >= open.end) return {end, false};
  return z < open.begin ? Stretch{std::min(open.begin, end), false}
                        : Stretch{std::min(open.end, end), true};
}

}  // namespace spillway::lbm
