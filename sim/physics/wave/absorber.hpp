// What lies beyond an absorbing face: a perfectly matched layer, or a sponge.
#pragma once

#include "io/base/grid.hpp"
#include "io/deck/deck.hpp"
#include "kernels/wave/stencil.hpp"

namespace spillway::wave {

struct Absorber {
  // For a grid that has no absorbing face.
  Absorber() = default;
  // `wavelength` is the longest peak wavelength, or 0 if there is no source.
  Absorber(const Deck& deck, const Point& spacing, double wavelength, bool is_solid,
           bool has_density);

  [[nodiscard]] const char* name() const { return is_sponge ? "sponge" : "CPML"; }

  // Sets one axis of a medium. `added` counts the samples beyond each face.
  void shape(Medium& medium, int axis, std::array<int, 2> added, double spacing,
             double highest_speed, double time_step) const;

  bool is_sponge = false;
  std::array<Index, 3> cells{};  // Along each axis.
  int margin = 0;                // Plain samples between the model and the layer.
};

}  // namespace spillway::wave
