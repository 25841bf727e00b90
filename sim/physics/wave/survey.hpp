// The [survey] table: the deck's shot, moved to each row of a table in turn.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/model.hpp"

namespace spillway::wave {

// Checks every shot. Builds the model of the largest, and gives it the survey.
void build_survey(const Deck& deck, const Grid& grid, Model& model);

}  // namespace spillway::wave
