// Runs a deck, from its folder to its summary. This is the library's way in.
#pragma once

#include "io/deck/deck.hpp"
#include "io/output/output_folder.hpp"
#include "sim/output/summary.hpp"
#include "sim/run/stop.hpp"

namespace spillway {

// What a run borrows from its caller, who owns the process.
struct RunContext {
  const MpiCommunicator& comm;
  Reporter& reporter;
  StopFlag& stop;
  Machine* machine = nullptr;  // If it is open already.
};

struct RunOptions {
  std::filesystem::path directory;  // In place of the deck's, unless it is empty.
  IfPresent if_present = IfPresent::refuse;
  std::filesystem::path trace;
  Stopwatch since_launch;
};

// Both are collective. What goes wrong once stepping has begun is returned rather than thrown, if
// the ranks can agree on it. A deck may stand for several cases.
Outcome run_deck(const Deck& deck, const RunOptions& options, const RunContext& context);
Outcome run_case(const Case& study, const RunOptions& options, const RunContext& context);

}  // namespace spillway
