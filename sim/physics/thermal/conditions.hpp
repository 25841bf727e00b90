// What the faces, openings and bodies of a deck do to heat.
#pragma once

#include "kernels/thermal/contacts.hpp"
#include "sim/physics/common/time_course.hpp"
#include "sim/physics/lbm/face_patches.hpp"

namespace spillway::thermal {

// Evaluating changes it, so each thread needs a copy.
struct HeatCondition {
  std::optional<Touch> touch;  // It is insulated if it has none.
  std::optional<FieldFormula> value;
  double film_resistance = 0;   // One over a convective coefficient.
  int column = -1, timed = -1;  // As a `Contact` has them.
  TimeCourse course;            // Of the value.

  [[nodiscard]] bool is_temperature() const { return value && touch != Touch::flux; }
};

struct Conductor {
  double conductivity, capacity;
  std::optional<FieldFormula> power;
  std::string place;  // Of its table.
};

struct HeatConditions {
  // `has_flow` chooses between the faces of a flow and those of the heat solver.
  HeatConditions(const Setting& tables, const std::vector<Body>& meshes,
                 const lbm::FacePatches& patches, const Grid& grid, bool has_flow);

  [[nodiscard]] bool has_conductors() const;
  [[nodiscard]] std::vector<const HeatCondition*> all() const;

  std::vector<HeatCondition> faces;  // In the order of `patches`.
  std::vector<HeatCondition> bodies;
  std::vector<std::optional<Conductor>> conductors;  // For each body.
  WordList columns;                                  // Of heat_flows.csv.
};

// For a flow that has no [heat] table.
void refuse_heat_keys(const Deck& deck, const lbm::FacePatches& patches);

}  // namespace spillway::thermal
