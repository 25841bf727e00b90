// The loads on bodies: measured at every step, and reported in forces.csv and the summary.
#pragma once

#include "sim/model/solver.hpp"
#include "sim/physics/lbm/load_history.hpp"
#include "sim/physics/lbm/obstacles.hpp"
#include "sim/physics/lbm/units.hpp"

namespace spillway::lbm {

class Forces {
 public:
  Forces(const Obstacles& obstacles, const Units& units, double reference_speed,
         Index first_averaged);

  std::unique_ptr<Observer> observer(const ObserverContext& context);
  SolverTable table();
  std::vector<Fact> report(Json& results) const;

  // Adds loads that the lattice does not feel, as `buoyancy` gives them.
  void add_steady(std::span<const double> loads);

  [[nodiscard]] LoadHistory& history() { return history_; }
  [[nodiscard]] const LoadHistory& history() const { return history_; }

 private:
  // One component of the load on a body or on one of its parts.
  struct Column {
    const Body* body;
    std::string part;  // Empty for the whole body.
    std::string quantity;
    int first_part, parts, component;
    double scale;
    double steady = 0;  // In lattice units.

    [[nodiscard]] double of(const LoadHistory::Values& loads) const;
  };

  const Obstacles* obstacles_;
  Units units_;
  std::vector<Column> columns_;
  LoadHistory history_;
};

}  // namespace spillway::lbm
