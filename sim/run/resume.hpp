// Picking up from what an earlier run left in the folder. Everything here is collective.
#pragma once

#include "io/output/output_folder.hpp"
#include "sim/app/console.hpp"
#include "sim/plan/placement.hpp"

namespace spillway {

// Gives the job the solver's rules that the folder's run started with, such as its time step.
void adopt_saved_rules(Case& study, const MpiCommunicator& comm);

// Refuses a change to the physics, and results whose physics is unknown. True if the folder's run
// has finished and the deck asks no more.
bool is_already_done(const Case& study, const MpiCommunicator& comm);

// Loads the newest good checkpoint, and sets newer, damaged ones aside. False if none was ever
// written. If none is good, throws and changes no file.
bool load_newest_checkpoint(const Case& study, Simulation& simulation, Console& console);

}  // namespace spillway
