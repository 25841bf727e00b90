// Works out the piece of wall beside a cell, from the places where its links end.
#pragma once

#include "kernels/lbm/wall_model.hpp"
#include "sim/geometry/sharp_edges.hpp"
#include "sim/physics/lbm/link_walls.hpp"
#include "sim/physics/lbm/modelled_walls.hpp"

namespace spillway::lbm {

class WallPatches {
 public:
  WallPatches(const Grid& grid, const LinkWalls& walls, const ModelledWalls& modelled);

  // `velocities` are those of the walls, in lattice units. A cell that touches any wall without the
  // model has no patch, since a slip on only some of its links would make or lose mass.
  [[nodiscard]] WallPatch at(const Cell& home, const CellWalls& walls,
                             const std::array<Point, links>& velocities) const;

 private:
  // The normals of what a link ends on, facing its cell; nothing if that is not modelled.
  [[nodiscard]] std::optional<std::vector<Point>> normals_met(const Cell& home, int link,
                                                              const Wall& wall) const;

  LinkWalls walls_;
  const std::vector<Body>* bodies_;
  const ModelledWalls* modelled_;
  SharpEdges edges_;
};

}  // namespace spillway::lbm
