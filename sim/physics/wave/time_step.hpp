// The wave solver's time step.
#pragma once

#include "sim/physics/wave/padded_grid.hpp"

namespace spillway::wave {

// Leapfrog is stable while c dt times the grid's highest wavenumber stays below 2.
double stability_limit(const PaddedGrid& padded, double highest_speed, double density_ratio);

// Unless the deck fixes it, it is a round number that divides the receivers' interval.
double choose_time_step(const Deck& deck, double limit, double highest_speed);

// It is 0 for a run without an end, which the engine refuses.
Index planned_steps(const Setting& run, double time_step);

}  // namespace spillway::wave
