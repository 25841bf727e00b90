// Finds the pores through which fluid can cross a sample.
#pragma once

#include "sim/comm/domain.hpp"
#include "sim/geometry/bit_planes.hpp"

namespace spillway {

// Clears every pore that is not joined, through faces, to both ends along `axis`. In a periodic
// sample, pores are joined across all sides too, and a cluster must wind round along `axis`.
//
// `pores` holds the domain's stored planes, of which only the owned need be set; on return its
// ghosts are right too. Beyond the bits, memory goes by the number of patches in the planes, not by
// the voxels. Collective.
void keep_connected_pores(BitPlanes& pores, const Domain& domain, int axis, bool periodic);

}  // namespace spillway
