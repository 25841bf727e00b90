// Faces of the box that have a velocity: inlets, and walls that slide along themselves.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "sim/physics/common/boundary.hpp"
#include "sim/physics/common/field_formula.hpp"

namespace spillway::lbm {

// Evaluating changes it, so each thread needs a copy.
class MovingFaces {
 public:
  // Refuses a wall that moves through itself, and an inflow that has no way out.
  MovingFaces(const FaceSettings& faces, const Grid& grid);

  [[nodiscard]] double peak_speed() const { return peak_speed_; }
  // The highest speed among the few points of `sample_cells`, which can miss a narrow jet.
  [[nodiscard]] double coarse_peak_speed() const { return coarse_peak_speed_; }
  // The volume per time that enters through all faces, or that leaves if that is more.
  [[nodiscard]] double flow_rate() const { return std::max(inflow_, outflow_); }
  [[nodiscard]] const Point& mean_velocity(int axis, int side) const {
    return mean_velocities_.at(2 * axis + side);
  }
  [[nodiscard]] bool is_crossed(int axis, int side) const {
    return is_crossed_.at(2 * axis + side);
  }
  [[nodiscard]] bool moves(int axis, int side) const {
    return faces_.at(2 * axis + side).has_value();
  }

  // The velocity of the face that a link from `cell` ends in. At an edge, a still wall wins.
  Point velocity_met(const Lattice& lattice, const Cell& cell, Direction c);

 private:
  using Velocity = std::array<FieldFormula, 3>;

  void survey(int face, const FaceSetting& setting, Velocity& velocity);

  Grid grid_;
  std::array<std::optional<Velocity>, 6> faces_;
  std::array<Point, 6> mean_velocities_{};
  std::array<bool, 6> is_crossed_{};
  double peak_speed_ = 0, coarse_peak_speed_ = 0, inflow_ = 0, outflow_ = 0;
};

}  // namespace spillway::lbm
