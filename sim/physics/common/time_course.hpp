// What a formula does as time goes on, as far as samples show it.
#pragma once

#include "sim/physics/common/field_formula.hpp"

namespace spillway {

struct TimeCourse {
  // Over all time if the formula stays bounded, and otherwise at the start.
  ValueRange range;
  bool is_bounded = true;
  double peak_time = 0;   // When it is farthest from zero.
  double settles_at = 0;  // It is infinite if the formula keeps changing.

  [[nodiscard]] double peak() const { return std::max({-range.least, range.most, 0.0}); }
  void include(const TimeCourse& other);
};

// The samples lie 0.5 % apart in time, from 1e-9 to 1e9. They do not depend on the end of the run,
// so neither does a time step that follows from them.
TimeCourse course_of(FieldFormula field, std::span<const Point> points);

Placing placing_of(const Grid& grid);

}  // namespace spillway
