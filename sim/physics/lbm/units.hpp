// Between the user's units and the lattice's, where a cell, a step and the density are all 1.
#pragma once

#include <cmath>

#include "io/deck/deck.hpp"

namespace spillway::lbm {

// With third-order moments relaxed at rate 1, this puts a flat wall exactly halfway between cells.
constexpr double exact_wall_tau = 7.0 / 8;

constexpr double lattice_viscosity(double tau) { return (tau - 0.5) / 3; }

struct Units {
  double spacing = 1, time_step = 1, density = 1;

  [[nodiscard]] double velocity() const { return spacing / time_step; }
  [[nodiscard]] double acceleration() const { return velocity() / time_step; }
  [[nodiscard]] double force() const { return density * std::pow(velocity() * spacing, 2); }
  // Of a unit departure in density; the speed of sound squared is 1/3.
  [[nodiscard]] double pressure() const { return density * velocity() * velocity() / 3; }
  [[nodiscard]] double tau(double viscosity) const {
    return 0.5 + 3 * viscosity * time_step / (spacing * spacing);
  }
};

// What the time step follows from.
struct FlowScales {
  double spacing, viscosity;
  double reference_speed;  // 0 if nothing moves.
  double peak_speed;       // The highest that the deck shows.
  bool has_walls;
  bool smagorinsky;
  // Pressures over the density: what friction on the faces takes, and the range at the start.
  double viscous_drop = 0, initial_drop = 0;
};

// `run.time_step`; or `run.cfl` cells per step at the reference speed; or a safe default, which is
// no longer than `longest`.
double choose_time_step(const Setting& run, const FlowScales& scales, double longest);

// Refuses a deck whose values would not be finite on the lattice, or in outputs of FP32.
void require_representable(const Deck& deck, const FlowScales& scales, const Units& units,
                           double acceleration, bool has_fp32_outputs);

WordList stability_warnings(const FlowScales& scales, const Units& units);

}  // namespace spillway::lbm
