// A deck's bodies, and what they do to a rank's planes.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "sim/comm/domain.hpp"
#include "sim/geometry/voxeliser.hpp"

namespace spillway::lbm {

class Obstacles {
 public:
  Obstacles(const Setting& list, const Grid& grid)
      : grid_(grid), bodies_(read_bodies(list, grid)) {}

  [[nodiscard]] const std::vector<Body>& bodies() const { return bodies_; }
  [[nodiscard]] int parts() const {
    return bodies_.empty() ? 0 : bodies_.back().first_part + bodies_.back().parts();
  }

  [[nodiscard]] double peak_speed() const;
  [[nodiscard]] Box cells_near(const std::array<bool, 3>& periodic) const;
  // Rather more than there will be.
  [[nodiscard]] Index likely_boundary_cells() const;

  // Collective. The rest needs it done.
  void voxelise(const Domain& domain);

  // The stored planes, and one more on each side.
  [[nodiscard]] const BitPlanes& wet() const { return wet_; }
  [[nodiscard]] std::span<const Cut> cuts(int z) const;
  [[nodiscard]] const std::vector<Index>& solid_cells() const { return solid_cells_; }

 private:
  Grid grid_;
  std::vector<Body> bodies_;
  BitPlanes wet_;
  PlaneRange stored_;
  std::vector<std::vector<Cut>> cuts_;
  std::vector<Index> solid_cells_;  // Of each body, on all ranks.
};

}  // namespace spillway::lbm
