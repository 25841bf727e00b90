// The byte for each cell from which the kernels read its blocked links.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "sim/geometry/bit_planes.hpp"

namespace spillway::lbm {

// `wet` marks the cells that hold fluid, and is null if all do.
void write_mask(const Lattice& lattice, const BitPlanes* wet, const RingView& mask,
                PlaneRange planes);

}  // namespace spillway::lbm
