// A [[view]]: some fields on a slice or a strided box.
#pragma once

#include "io/base/output_field.hpp"
#include "sim/model/output_interval.hpp"

namespace spillway {

// Fields that a view works out from the velocity.
inline const std::vector<OutputField>& derived_fields() {
  static const std::vector<OutputField> fields{{"vorticity", 3, "1/s"},
                                               {"q_criterion", 1, "1/s^2"}};
  return fields;
}

inline bool is_derived(const OutputField& field) {
  return !field.sampling &&
         std::ranges::count(derived_fields(), field.name, &OutputField::name) > 0;
}

struct ViewSpec {
  // A view that reads more cells than this is gathered in parts, during a pause.
  static constexpr Index most_gathered_cells = Index{1} << 22;

  std::string name;
  std::vector<OutputField> fields;
  Box box;
  Cell stride;
  OutputInterval interval;

  [[nodiscard]] bool needs_neighbours() const { return std::ranges::any_of(fields, is_derived); }

  [[nodiscard]] Grid grid_in(const Grid& whole) const {
    const auto count = [&](int a) { return divide_up(box.extent()[a], stride[a]); };
    Grid grid{.cells = {count(0), count(1), count(2)}, .axes = whole.axes};
    for (int a = 0; a < 3; ++a) {
      grid.spacing[a] = whole.spacing[a] * stride[a];
      grid.origin[a] = whole.centre(a, box.low[a]) - grid.spacing[a] / 2;
    }
    return grid;
  }
};

}  // namespace spillway
