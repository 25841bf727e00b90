// The parts of the box's faces that have a velocity: inlets, and walls that slide along themselves.
#pragma once

#include "sim/physics/common/time_course.hpp"
#include "sim/physics/lbm/link_walls.hpp"

namespace spillway::lbm {

// Evaluating changes it, so each thread needs a copy. Conditions go by their index among `patches`.
class MovingFaces {
 public:
  using Velocity = std::array<FieldFormula, 3>;

  // Refuses a wall that moves through itself, and an inflow that has no way out.
  MovingFaces(const FacePatches& patches, const Grid& grid);

  // Makes each flow rate exact, now that it is known which links cross its patch. Collective.
  void calibrate(const LinkWalls& walls, const Domain& domain);

  [[nodiscard]] double peak_speed() const { return peak_speed_; }
  // The highest speed among the few points of `sample_cells`, which can miss a narrow jet.
  [[nodiscard]] double coarse_peak_speed() const { return coarse_peak_speed_; }
  // The volume per time that enters through all faces, or that leaves if that is more.
  [[nodiscard]] double flow_rate() const { return std::max(inflow_, outflow_); }
  [[nodiscard]] const Point& mean_velocity(int axis, int side) const {
    return motions_.at(2 * axis + side).mean;
  }
  // Whether any part of a face does.
  [[nodiscard]] bool is_crossed(int axis, int side) const;
  [[nodiscard]] bool moves(int axis, int side) const;

  struct Motion {
    std::optional<Velocity> velocity;  // It is to be multiplied by `scale`.
    double scale = 1;
    TimeCourse course;  // Of its components, if they depend on time.
    Point mean{};       // Like the next two, at the time of its peak.
    double inflow = 0, outflow = 0;

    [[nodiscard]] bool is_timed() const {
      return velocity && std::ranges::any_of(*velocity, &FieldFormula::is_timed);
    }
    [[nodiscard]] bool is_crossed() const { return inflow > 0 || outflow > 0; }
  };
  [[nodiscard]] const Motion& motion(int condition) const { return motions_[condition]; }

  // The conditions in which a link from a cell ends, if they all move: at an edge, a still wall
  // wins. A flow rate or a formula of time has only the links that meet nothing else.
  [[nodiscard]] std::vector<int> met(const LinkWalls& walls, const Cell& cell, int link) const;
  // Their mean velocity, at its peak if it depends on time.
  Point velocity_met(const LinkWalls& walls, const Cell& cell, int link);

 private:
  [[nodiscard]] std::optional<Velocity> read_velocity(const Condition& condition) const;
  void survey(int condition, Velocity& velocity);

  const FacePatches* patches_;
  Grid grid_;
  std::vector<Motion> motions_;
  double peak_speed_ = 0, coarse_peak_speed_ = 0, inflow_ = 0, outflow_ = 0;
};

}  // namespace spillway::lbm
