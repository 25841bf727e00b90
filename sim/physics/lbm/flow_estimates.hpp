// Rough estimates of the speeds and pressures that a deck will lead to. The time step follows them.
#pragma once

#include "sim/physics/lbm/box_deck.hpp"

namespace spillway::lbm {

// The least distance between the box's walls; infinite if it has none.
double channel_width(const BoxDeck& box);

// The pressure drop over the density.
double viscous_drop(const BoxDeck& box);

// For `run.steady`, a flow that is slower than this is as good as at rest.
inline double least_watched_speed(const BoxDeck& box) { return 1e-3 * box.scales.reference_speed; }

double face_speed(const BoxDeck& box);

// The speed of a fall through the box, sqrt(g h).
double falling_speed(const BoxDeck& box);

// What the acceleration, buoyancy and the pressures of faces lead to. If the deck does not show
// that, it asks for `reference`.
double driven_speed(const BoxDeck& box, const Setting& reference);

}  // namespace spillway::lbm
