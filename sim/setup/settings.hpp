// Reads the parts of a deck that every solver shares.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/model/case.hpp"

namespace spillway {

// Refuses unknown keys in the shared tables, and tables that are neither shared nor the solver's.
void allow_shared_keys(const Deck& deck, WordList solver_tables);

// It depends on the grid alone, since it changes the rounding. A resumed run keeps its own.
Axes read_sweep_axis(const Deck& deck);

Settings read_settings(const Deck& deck, const Model& model);

// Its part for [output], [[probe]] and [[view]]. The run's end must be set.
void read_outputs(const Deck& deck, const Model& model, Settings& settings);
std::filesystem::path read_directory(const Deck& deck);
// It checks nothing against a grid, so it also serves for a deck that a checkpoint holds.
TableKeys read_table_keys(const Deck& deck);

// Warns of shared keys that are valid, but do nothing in this run.
void warn_of_idle_settings(const Deck& deck, const Model& model, const Settings& settings);

// The values that a resumed run may not change.
DeckValues physics_of(const Deck& deck, const Problem& problem);

// Refuses the first difference, naming its key.
void require_same_physics(const DeckValues& saved, const DeckValues& now,
                          const std::string& source);

}  // namespace spillway
