// What the monitor reads from a field.
#pragma once

#include "kernels/common/plane_sums.hpp"

namespace spillway::pde {

// The cells of a ring's first component, as plane_sums.hpp takes them.
struct FieldCells {
  using Record = PlainSum;

  struct Plane {
    const std::byte* values;
    bool fp64;

    SPILLWAY_HD PlainSum operator()(Index cell) const {
      return {fp64 ? reinterpret_cast<const double*>(values)[cell]
                   : reinterpret_cast<const float*>(values)[cell]};
    }
  };

  RingView ring;
  bool fp64;

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const { return {ring.plane(z), fp64}; }
};

}  // namespace spillway::pde
