// Faces of the box that slide along themselves, and the cells that they drive.
#pragma once

#include "kernels/lbm/moving_wall.hpp"
#include "sim/engine/solver.hpp"
#include "sim/solvers/boundary.hpp"
#include "sim/solvers/field_formula.hpp"

namespace spillway::lbm {

class MovingWalls {
 public:
  // Refuses a wall that moves through itself.
  MovingWalls(const FaceSettings& faces, const Grid& grid);

  [[nodiscard]] double peak_speed() const { return peak_speed_; }

  // Sets the limits on the side data.
  void count_cells(Problem& problem) const;

  // `speed_unit` is one cell per step.
  [[nodiscard]] SideData driven_cells(const Lattice& lattice, double speed_unit,
                                      PlaneRange stored) const;

 private:
  using Velocity = std::array<FieldFormula, 3>;
  using Faces = std::array<std::optional<Velocity>, 6>;

  [[nodiscard]] bool touches(int axis, int i) const;
  std::optional<Point> velocity_met(Faces& faces, const Lattice& lattice, std::array<int, 3> cell,
                                    Direction c) const;

  Grid grid_;
  Faces faces_;
  double peak_speed_ = 0;
};

}  // namespace spillway::lbm
