// The [heat] table: the fluid, or the solid in which any bodies lie.
#pragma once

#include "sim/physics/common/field_formula.hpp"

namespace spillway::thermal {

// Evaluating changes it, so each thread needs a copy.
struct Material {
  // The table may have `own_keys` too.
  Material(const Setting& table, const Grid& grid, WordList own_keys = {});

  [[nodiscard]] bool is_uniform() const {
    return conductivities.least == conductivities.most && capacities.least == capacities.most;
  }

  FieldFormula conductivity, capacity;
  FieldFormula source, power_density;  // Degrees per time, and heat per volume and time.
  ValueRange conductivities, capacities;
  double highest_diffusivity = 0;
};

}  // namespace spillway::thermal
