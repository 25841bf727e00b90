// A deck that has been read and checked. Nothing that runs it needs the deck again.
#pragma once

#include "io/base/deck_values.hpp"
#include "sim/model/options.hpp"
#include "sim/model/probes.hpp"
#include "sim/model/view_spec.hpp"

namespace spillway {

enum class Backend : std::uint8_t { automatic, cuda, cpu };

// The keys that decide what the rows of the tables mean.
struct TableKeys {
  std::optional<double> monitor_every, monitor_interval;
  std::vector<Probe> probes;
};

// The parts of a deck that every solver shares.
struct Settings {
  Backend backend = Backend::automatic;
  Index last_step = never;
  double end_time = INFINITY;  // Only with a CFL rule. Otherwise `last_step` stands for it.
  std::optional<double> wall_seconds;

  PlanOptions plan;
  std::optional<Index> device_budget, host_budget;
  ExecutionOptions execution;
  bool expects_ipc = false;

  std::filesystem::path directory;
  OutputInterval monitor, snapshots, checkpoints;
  int keep_checkpoints = 2;
  TableKeys tables;
  std::vector<ViewSpec> views;

  // Output of the whole state ends a pass.
  [[nodiscard]] Index steps_between_pauses() const {
    Index steps = never;
    for (const OutputInterval& pause : {snapshots, checkpoints}) {
      if (pause.is_on()) steps = std::min(steps, first_step_at(pause.period(), 1));
    }
    return steps;
  }
};

struct Case {
  std::unique_ptr<Model> model;
  Settings settings;
  WordList warnings;      // Of its keys.
  std::string deck_text;  // With its overrides. Snapshots and checkpoints carry it.
  DeckValues physics;     // The values that a resumed run may not change.

  [[nodiscard]] const Problem& problem() const { return model->problem; }
};

}  // namespace spillway
