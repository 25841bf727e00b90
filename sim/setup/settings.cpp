#include "sim/setup/settings.hpp"

#include <algorithm>

#include "sim/store/stores.hpp"

namespace spillway {
namespace {

void read_run(const Setting& run, const Model& model, Settings& settings) {
  settings.backend = run["backend"].choice_of({"auto", "cuda", "cpu"}, Backend::automatic);
  if (run["wall_time"]) settings.wall_seconds = run["wall_time"].duration();
  if (run["steps"]) settings.last_step = run["steps"].integer(0, max_steps);
  if (const Setting end = run["end_time"]) {
    const double time_step = model.problem.time_step;
    const Index steps = std::min(settings.last_step, first_step_at(end.non_negative(), time_step));
    if (steps > max_steps) {
      throw end.error("is more than {:.0e} steps of {:.3g}; check its unit", 1.0 * max_steps,
                      time_step);
    }
    if (model.problem.cfl) {
      settings.end_time = end.non_negative();
    } else {
      settings.last_step = steps;
    }
  } else if (settings.last_step == never && !model.stop) {
    throw run.error("the run has no end; give steps or end_time");
  }
}

void read_memory(const Setting& memory, const Problem& problem, Settings& settings) {
  constexpr int max_depth = 4096;
  WordList modes = store_names();
  modes.emplace_back("auto");
  const int automatic = static_cast<int>(modes.size()) - 1;
  if (const int mode = memory["mode"].choice(modes, automatic); mode != automatic) {
    settings.plan.store = modes[mode];
  }
  if (const Setting s = memory["device_budget"]) settings.device_budget = s.bytes();
  if (const Setting s = memory["host_budget"]) settings.host_budget = s.bytes();
  if (const Setting s = memory["spill_directory"]) {
    settings.execution.spill_directory = s.text();
    if (s.text().empty()) throw s.error("is empty; name a folder on a fast disk, or remove it");
    settings.plan.may_spill = true;
  }
  if (const Setting s = memory["slab_planes"]) settings.plan.slab = s.integer(1, max_axis_cells);
  if (const Setting s = memory["steps_per_pass"]) {
    settings.plan.depth = std::min(s.integer(1, max_depth), problem.longest_pass);
  }

  settings.plan.prefetch =
      memory["prefetch"].choice_of({"progressive", "whole", "none"}, Prefetch::progressive);
  const int halo = memory["halo"].choice({"host", "auto", "ipc", "mpi"}, 1);
  settings.execution.halo =
      std::array{HaloPath::host, HaloPath::ipc, HaloPath::ipc, HaloPath::mpi}.at(halo);
  settings.expects_ipc = halo == 2;
}

}  // namespace

void allow_shared_keys(const Deck& deck, WordList solver_tables) {
  solver_tables.insert(solver_tables.end(),
                       {"run", "parameters", "memory", "output", "probe", "view"});
  deck.root().allow(solver_tables);
  deck["run"].allow({"solver", "steps", "end_time", "time_step", "cfl", "precision", "backend",
                     "wall_time", "steady"});
  deck["memory"].allow({"mode", "device_budget", "host_budget", "slab_planes", "steps_per_pass",
                        "prefetch", "halo", "spill_directory"});
  deck["output"].allow({"directory", "monitor_every", "monitor_interval", "snapshot_every",
                        "snapshot_interval", "checkpoint_every", "checkpoint_interval",
                        "keep_checkpoints", "average_from"});
}

Settings read_settings(const Deck& deck, const Model& model) {
  const Problem& problem = model.problem;
  Settings settings;
  read_run(deck["run"], model, settings);
  read_memory(deck["memory"], problem, settings);
  read_outputs(deck, model, settings);
  warn_of_idle_settings(deck, model, settings);
  settings.plan.steps = std::min(settings.last_step, settings.steps_between_pauses());
  return settings;
}

}  // namespace spillway
