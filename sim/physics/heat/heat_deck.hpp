// What a deck says of heat conduction, checked and made ready for the kernels.
#pragma once

#include "sim/model/fact.hpp"
#include "sim/physics/heat/fixed_faces.hpp"
#include "sim/physics/heat/rounding.hpp"
#include "sim/physics/thermal/material.hpp"

namespace spillway::heat {

FaceSettings read_faces(const Deck& deck);

// Whether the tiled stencil can take a deck; see assembly.hpp.
bool suits_stencil(const Deck& deck);

struct HeatDeck {
  explicit HeatDeck(const Deck& deck);

  // With the warning of changes that rounding will lose.
  [[nodiscard]] Facts facts() const;

  Grid grid;
  Precision precision;
  FaceSettings faces;
  FixedFaces fixed;
  thermal::Material material;
  FieldFormula temperature;
  ValueRange diffusivities;
  stencil::Bounds bounds;
  double limit = 0, time_step = 0;
  double reference = 0;  // The state is the temperature less this.
  double span = 0;       // Of the temperatures in the deck.
  bool shows_fp64 = false;
  std::optional<std::string> warning;
  Medium medium;

 private:
  [[nodiscard]] double stability_limit() const;
  [[nodiscard]] Course course(const Setting& run) const;
};

}  // namespace spillway::heat
