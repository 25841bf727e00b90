// `run.steady`: ends a run once the change that is left in its results is small.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway {

// The change that is still to come in a history of equally spaced samples. It is infinite if they
// are too few to tell.
double change_left(std::span<const double> samples);

// Whether such a history swings or scatters about one level, and no less than it did before.
bool only_swings(std::span<const double> samples);

// Does nothing unless the deck has the key. It watches the model's monitors that have scales, and
// `others`. The deck's own values stop changing at the time `settles_at`.
void add_steady_state(const Deck& deck, Model& model, std::vector<Monitor> others,
                      double settles_at);

}  // namespace spillway
