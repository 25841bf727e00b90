// What a deck says of flow in a box, in the user's units.
#pragma once

#include "sim/physics/lbm/ambient.hpp"
#include "sim/physics/lbm/modelled_walls.hpp"
#include "sim/physics/lbm/moving_faces.hpp"
#include "sim/physics/lbm/obstacles.hpp"
#include "sim/physics/lbm/pressure_faces.hpp"
#include "sim/physics/lbm/quiet_tunnel.hpp"
#include "sim/physics/lbm/units.hpp"
#include "sim/physics/thermal/thermal_deck.hpp"

namespace spillway::lbm {

// The first edition keeps the whole pressure on the lattice, ignores pressure drops in its default
// time step, and does not dither fixed16. A run keeps the edition that it started with, since its
// checkpoints depend on it.
enum class Edition : std::uint8_t { first = 1, current };

// The edition of a run whose physics.json or checkpoint holds these values.
Edition edition_of(const DeckValues& saved);

// Its parts refer to each other, so it stays where it was made.
struct BoxDeck {
  BoxDeck(const Deck& deck, Edition rules);
  BoxDeck(const BoxDeck&) = delete;
  BoxDeck& operator=(const BoxDeck&) = delete;

  Edition edition;
  Grid grid;
  FaceSettings faces;
  Obstacles obstacles;
  FacePatches patches;
  MovingFaces moving;
  PressureFaces pressures;
  ModelledWalls modelled;
  QuietTunnel quiet;
  std::array<FieldFormula, 3> velocity;
  FieldFormula pressure;
  std::optional<thermal::ThermalDeck> heat;
  double density = 1;
  Point acceleration{};  // The constant part that drives the flow.
  std::vector<std::pair<int, FieldFormula>> timed_acceleration;  // By axis.
  Point peak_acceleration{};                                     // Of both.
  std::vector<int> timed;   // The conditions that depend on time.
  TimeCourse course;        // Of all that does. Its range means nothing.
  Ambient ambient;          // Outputs add it to the lattice's pressure.
  Ambient initial_ambient;  // The lattice starts from `pressure` less this.
  FlowScales scales{};
  double peak_pressure = 0;  // On the lattice, at the start.

 private:
  void read_acceleration(const Setting& setting);
};

}  // namespace spillway::lbm
