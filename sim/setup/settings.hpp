// The parts of a deck that every solver shares.
#pragma once

#include "io/deck/deck.hpp"
#include "sim/execute/simulation.hpp"

namespace spillway {

constexpr Index max_steps = 1'000'000'000'000;

enum class Backend : std::uint8_t { automatic, cuda, cpu };

struct Probe {
  std::string name;
  Point position;
};

struct ViewSettings {
  std::string name;
  WordList fields;
  Box box;
  Cell stride;
  OutputInterval cadence;
};

struct Settings {
  Backend backend = Backend::automatic;
  Index last_step = never;
  double end_time = INFINITY;  // Only with pacing; else `last_step` stands for it.
  std::optional<double> wall_seconds;

  PlanOptions options;
  std::optional<Index> device_budget, host_budget;
  ExecutionOptions execution;

  std::filesystem::path directory;
  OutputInterval monitor, snapshots, checkpoints;
  int keep_checkpoints = 2;
  std::vector<Probe> probes;
  std::vector<ViewSettings> views;

  // Output of the whole state ends a pass.
  [[nodiscard]] Index steps_between_pauses() const {
    Index steps = never;
    for (const OutputInterval& pause : {snapshots, checkpoints}) {
      if (pause.is_on()) steps = std::min(steps, first_step_at(pause.period(), 1));
    }
    return steps;
  }
};

// Refuses unknown keys in the shared tables, and tables that are neither shared nor the solver's.
void allow_shared_keys(const Deck& deck, WordList solver_tables);

Settings read_settings(const Deck& deck, const Solver& solver);

// Its part for [output], [[probe]] and [[view]]. The run's end must be set.
void read_outputs(const Deck& deck, const Solver& solver, Settings& settings);

// Warns of shared keys that are valid, but do nothing in this run.
void warn_of_idle_settings(const Deck& deck, const Solver& solver, const Settings& settings);

// The [grid] table.
Grid read_grid(const Setting& table);

// The values that a resumed run may not change.
DeckValues physics_of(const Deck& deck, const Problem& problem);

// Refuses the first difference, naming its key.
void require_same_physics(const DeckValues& saved, const DeckValues& now,
                          const std::string& source);

}  // namespace spillway
