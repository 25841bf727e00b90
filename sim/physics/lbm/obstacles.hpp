// A deck's bodies, and what they do to a rank's planes.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "sim/comm/domain.hpp"
#include "sim/geometry/voxeliser.hpp"
#include "sim/model/model.hpp"

namespace spillway::lbm {

class Obstacles {
 public:
  Obstacles(const Setting& list, const Grid& grid, const WordList& own_keys)
      : grid_(grid), bodies_(read_bodies(list, grid, own_keys)) {}

  [[nodiscard]] const std::vector<Body>& bodies() const { return bodies_; }
  [[nodiscard]] int parts() const {
    return bodies_.empty() ? 0 : bodies_.back().first_part + bodies_.back().parts();
  }

  [[nodiscard]] int part_of(const Cut& cut) const {
    return bodies_[cut.body].first_part + bodies_[cut.body].mesh.facets[cut.facet].solid;
  }
  // The point about which the kernels take a body's moments. It is the body's centre, unless that
  // is so far from the grid that their sums would overflow.
  [[nodiscard]] Point pivot(const Body& body) const;

  [[nodiscard]] double peak_speed() const;
  // The cells of the bounds, and one more on each side. They may lie outside the grid.
  [[nodiscard]] Box cells_around(const Bounds& bounds) const;
  [[nodiscard]] Box cells_near(const std::array<bool, 3>& periodic) const;
  // In each plane, rather more than there will be.
  [[nodiscard]] std::vector<Index> likely_boundary_cells() const;
  void add_overhead(Overhead& overhead) const;

  // Collective. The rest needs it done.
  void voxelise(const Domain& domain);

  // The stored planes, and one more on each side.
  [[nodiscard]] const BitPlanes& wet() const { return wet_; }
  [[nodiscard]] std::span<const Cut> cuts(int z) const;
  [[nodiscard]] std::span<const Cut> cuts(int y, int z) const;
  [[nodiscard]] std::span<const Cut> cuts(int x, int y, int z) const;
  [[nodiscard]] std::span<const SolidRun> solid_runs(int z) const;
  [[nodiscard]] int owner(const Cell& solid) const;

  [[nodiscard]] const std::vector<Index>& solid_cells() const { return solid_cells_; }
  // Whether the fluid touches a body anywhere.
  [[nodiscard]] bool is_wetted(std::size_t body) const { return cut_links_[body] > 0; }

 private:
  [[nodiscard]] std::vector<SolidRun> find_solid_runs(int z,
                                                      std::span<const Voxeliser> alone) const;

  Grid grid_;
  std::vector<Body> bodies_;
  BitPlanes wet_;
  std::vector<std::vector<Cut>> cuts_;  // For each plane of `wet_`, as are the runs.
  std::vector<std::vector<SolidRun>> solid_runs_;
  std::vector<Index> solid_cells_, cut_links_;  // Of each body, on all ranks.
};

}  // namespace spillway::lbm
