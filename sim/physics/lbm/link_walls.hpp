// Where each link of a fluid cell ends, among the bodies and the faces of the box.
#pragma once

#include "sim/physics/lbm/face_patches.hpp"
#include "sim/physics/lbm/obstacles.hpp"

namespace spillway::lbm {

struct Wall {
  float distance = 0.5F;  // In link lengths.
  int body = -1;          // Negative for a face of the box.
  int part = -1;          // Among the parts of all bodies.
  // If the body lies across a periodic face: the offset, in cells, of the cell's image beside it.
  Cell shift{};
  int facet = -1;  // Of the body's mesh, if the link cuts one.

  [[nodiscard]] bool is_body() const { return body >= 0; }
};

// Of each link of a cell.
using CellWalls = std::array<std::optional<Wall>, links>;

constexpr Cell step_of(int link) {
  return {direction(link).x, direction(link).y, direction(link).z};
}

// The link that leads one cell along an axis, towards the sign of `sign`.
constexpr int axial_link(int axis, int sign) {
  return (axis == 2 ? up : 2 * axis) + (sign < 0 ? 1 : 0);
}

// The two cells of a link always agree on whether it is open, so no mass is lost in it.
class LinkWalls {
 public:
  // The obstacles must have been voxelised.
  LinkWalls(const Lattice& lattice, const Obstacles& obstacles, const FacePatches& patches)
      : lattice_(&lattice), obstacles_(&obstacles), patches_(&patches) {}

  [[nodiscard]] const Lattice& lattice() const { return *lattice_; }
  [[nodiscard]] const Obstacles& obstacles() const { return *obstacles_; }

  [[nodiscard]] const FacePatches& patches() const { return *patches_; }

  [[nodiscard]] bool is_wet(const Cell& cell) const {
    return obstacles_->bodies().empty() || obstacles_->wet().get(cell[0], cell[1], cell[2]);
  }

  // Whether a step of -1, 0 or 1 along an axis crosses a face that is not periodic.
  [[nodiscard]] bool leaves(const Cell& cell, int axis, int step) const {
    return lattice_->source(axis, cell[axis] + step).negated != 0;
  }

  // Whether it crosses one that sends the fluid back, as a wall or an inlet does.
  [[nodiscard]] bool meets_closed_face(const Cell& cell, int axis, int step) const;

  // Empty if the link is open. The cell must be wet, and in a stored plane.
  [[nodiscard]] std::optional<Wall> at(const Cell& cell, int link) const;

 private:
  [[nodiscard]] std::optional<Wall> cut(const Cell& cell, int link) const;
  [[nodiscard]] bool is_lid(const Cell& cell, const Cut& cut) const;
  [[nodiscard]] Wall wall_of_solid(const Cell& cell, const Cell& solid) const;
  [[nodiscard]] std::optional<Wall> across_period(const Cell& cell, int link, const Cell& target,
                                                  const Cell& shift) const;

  const Lattice* lattice_;
  const Obstacles* obstacles_;
  const FacePatches* patches_;
};

}  // namespace spillway::lbm
