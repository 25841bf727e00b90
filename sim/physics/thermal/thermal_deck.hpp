// What a deck says of heat in a flow, or among bodies, in the user's units.
#pragma once

#include "sim/physics/thermal/conditions.hpp"
#include "sim/physics/thermal/material.hpp"

namespace spillway::thermal {

struct ThermalDeck {
  // The share of the stability limit that a step has unless the deck says otherwise. No cell then
  // overshoots, even with a flow through it.
  static constexpr double usual_cfl = 0.75;

  ThermalDeck(const Deck& deck, const Grid& cells, const std::vector<Body>& bodies,
              const lbm::FacePatches& patches, bool flows);

  [[nodiscard]] bool is_varied() const {
    return !material.is_uniform() || conditions.has_conductors();
  }
  // Whether its solids reach their steady state by a short cut.
  [[nodiscard]] bool hastens_solids() const { return is_steady && conditions.has_conductors(); }
  // Whether the [heat] table has a source, which no column of heat_flows.csv shows.
  [[nodiscard]] bool has_sources() const;
  // Whether heat enters at a set rate, so that the deck does not show how hot it will get.
  [[nodiscard]] bool has_heaters() const;

  // The longest stable step in a material of that diffusivity.
  [[nodiscard]] double limit_for(double diffusivity) const;
  [[nodiscard]] double stability_limit() const;
  // Refuses a longer one.
  void require_stable(const Setting& run, double time_step) const;

  // Half of the speed of a fall through the box under the buoyancy of the deck's temperatures.
  [[nodiscard]] double buoyant_speed() const;

  Grid grid;
  bool has_flow, is_steady;
  Material material;
  HeatConditions conditions;
  FieldFormula initial;
  ValueRange temperatures;  // All that the deck shows.
  double reference = 0;     // The state is the temperature less this.
  double datum = 0;         // The temperature at which the fluid carries no heat.
  Point lift{};             // The acceleration for each degree above `neutral`.
  double neutral = 0;
  double settles_at = 0;  // The time after which no formula changes.

 private:
  void read_buoyancy(const Setting& table);
  [[nodiscard]] double highest_diffusivity() const;
};

}  // namespace spillway::thermal
