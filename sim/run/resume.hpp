// Picking up from what an earlier run left in the folder. Everything here is collective.
#pragma once

#include "io/output/output_folder.hpp"
#include "sim/execute/simulation.hpp"
#include "sim/model/case.hpp"
#include "sim/output/reporter.hpp"

namespace spillway {

// The values with which the folder's run started, if it says.
std::optional<DeckValues> saved_physics(const OutputNames& names, const MpiCommunicator& comm);

// Refuses a change to the physics, and results whose physics is unknown. True if the folder's run
// has finished and the deck asks no more.
bool is_already_done(const Case& study, const MpiCommunicator& comm);

// Loads the newest good checkpoint, and sets newer, damaged ones aside. False if none was ever
// written. If none is good, throws and changes no file.
bool load_newest_checkpoint(const Case& study, Simulation& simulation, RunLog& log);

// On rank 0, those of the checkpoint at the simulation's step, if there is one.
std::optional<TableKeys> saved_table_keys(const OutputNames& names, const Simulation& simulation);

// Not collective.
void restore_histories(const Model& model, Index step, std::span<const double> values);

}  // namespace spillway
