// The program's commands. Each is collective.
#pragma once

#include <string>
#include <vector>

#include "sim/app/console.hpp"
#include "sim/run/run.hpp"

namespace spillway {

struct DeckArguments {
  std::string file;  // "-" for the standard input.
  std::vector<std::string> overrides;
};

// Every rank reads the deck for itself.
Deck load_deck(const MpiCommunicator& comm, const DeckArguments& arguments);

struct PlanArguments {
  DeckArguments deck;
  int ranks = 0;    // 0: as launched.
  std::string gpu;  // A card's name; empty for what is here.
  std::string preview;
  bool json = false;
};

void plan_command(const MpiCommunicator& comm, const PlanArguments& arguments,
                  const Stopwatch& since_launch);

struct BenchArguments {
  std::vector<std::string> names;
  std::vector<std::string> overrides;
  double scale = 0;  // Of each grid's sides; 0 for full size on a GPU and a quarter on the CPU.
  bool json = false;
};

WordList benchmark_names();
std::string bench_help();
void bench_command(const MpiCommunicator& comm, const BenchArguments& arguments);

// As JSON it lists what there is, and times nothing.
void devices_command(const MpiCommunicator& comm, bool json);

void schema_command(const MpiCommunicator& comm);

}  // namespace spillway
