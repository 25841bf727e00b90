// How large a sparse field may be, as far as that is known before the geometry is prepared.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway {

struct SparseLimit {
  Index per_plane = 0, besides = 0;
  // How `besides` is spread over the grid's planes. Without this, it may all lie in one.
  std::vector<Index> by_plane;

  // On a rank that stores so many planes.
  [[nodiscard]] Index in_all(Index planes) const { return planes * per_plane + besides; }

  // In the fullest run of so many planes, which may wrap round the grid.
  [[nodiscard]] Index in_window(Index planes) const {
    const Index n = std::ssize(by_plane);
    if (n == 0) return in_all(planes);
    Index window = 0, fullest = 0;
    for (Index z = 0; z < planes + n; ++z) {
      window += by_plane[z % n] - (z >= planes ? by_plane[(z - planes) % n] : 0);
      fullest = std::max(fullest, window);
    }
    return planes * per_plane + fullest;
  }

  [[nodiscard]] SparseLimit times(Index factor) const {
    SparseLimit scaled{per_plane * factor, besides * factor, by_plane};
    for (Index& in_plane : scaled.by_plane) in_plane *= factor;
    return scaled;
  }
};

}  // namespace spillway
