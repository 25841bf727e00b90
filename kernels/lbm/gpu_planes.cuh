// For kernels that have a thread for each item of a range of planes.
#pragma once

#include "kernels/common/extent.hpp"

namespace spillway::lbm {

struct PlaneThread {
  int z, item;
};

__device__ __forceinline__ PlaneThread plane_thread(PlaneRange planes, unsigned blocks_per_plane) {
  return {planes.begin + static_cast<int>(blockIdx.x / blocks_per_plane),
          static_cast<int>(blockIdx.x % blocks_per_plane * blockDim.x + threadIdx.x)};
}

}  // namespace spillway::lbm
