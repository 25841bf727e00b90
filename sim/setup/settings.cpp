#include "sim/setup/settings.hpp"

#include <algorithm>

#include "io/input/array_layout.hpp"

namespace spillway {
namespace {

void read_run(const Setting& run, const Solver& solver, Settings& settings) {
  settings.backend = run["backend"].choice_of({"auto", "cuda", "cpu"}, Backend::automatic);
  if (run["wall_time"]) settings.wall_seconds = run["wall_time"].duration();
  if (run["steps"]) settings.last_step = run["steps"].integer(0, max_steps);
  if (const Setting end = run["end_time"]) {
    const double time_step = solver.problem().time_step;
    const Index steps = std::min(settings.last_step, first_step_at(end.non_negative(), time_step));
    if (steps > max_steps) {
      throw end.error("is more than {:.0e} steps of {:.3g}; check its unit", 1.0 * max_steps,
                      time_step);
    }
    if (solver.problem().pacing) {
      settings.end_time = end.non_negative();
    } else {
      settings.last_step = steps;
    }
  } else if (settings.last_step == never && !solver.convergence(0)) {
    throw run.error("the run has no end; give steps or end_time");
  }
}

void read_memory(const Setting& memory, const Problem& problem, Settings& settings) {
  constexpr int max_depth = 4096;
  WordList modes = mode_names();
  modes.emplace_back("auto");
  const int automatic = static_cast<int>(modes.size()) - 1;
  if (const int mode = memory["mode"].choice(modes, automatic); mode != automatic) {
    settings.options.mode = static_cast<Mode>(mode);
  }
  if (const Setting s = memory["device_budget"]) settings.device_budget = s.bytes();
  if (const Setting s = memory["host_budget"]) settings.host_budget = s.bytes();
  if (const Setting s = memory["slab_planes"]) settings.options.slab = s.integer(1, max_axis_cells);
  if (const Setting s = memory["steps_per_pass"]) {
    settings.options.depth = std::min(s.integer(1, max_depth), problem.longest_pass);
  }

  settings.execution.prefetch =
      memory["prefetch"].choice_of({"progressive", "whole", "none"}, Prefetch::progressive);
  settings.execution.try_ipc = memory["halo"].choice({"host", "auto", "ipc"}, 1) != 0;
}

// One number for all axes, or three.
Point read_lengths(const Setting& setting) {
  if (!setting.is_list()) return {setting.positive(), setting.positive(), setting.positive()};
  const auto items = setting.items(3, "one number or three, [x, y, z]");
  return {items[0].positive(), items[1].positive(), items[2].positive()};
}

}  // namespace

void allow_shared_keys(const Deck& deck, WordList solver_tables) {
  solver_tables.insert(solver_tables.end(),
                       {"run", "parameters", "memory", "output", "probe", "view"});
  deck.root().allow(solver_tables);
  deck["run"].allow(
      {"solver", "steps", "end_time", "time_step", "cfl", "precision", "backend", "wall_time"});
  deck["memory"].allow({"mode", "device_budget", "host_budget", "slab_planes", "steps_per_pass",
                        "prefetch", "halo"});
  deck["output"].allow({"directory", "monitor_every", "monitor_interval", "snapshot_every",
                        "snapshot_interval", "checkpoint_every", "checkpoint_interval",
                        "keep_checkpoints", "average_from"});
}

Settings read_settings(const Deck& deck, const Solver& solver) {
  const Problem& problem = solver.problem();
  Settings settings;
  read_run(deck["run"], solver, settings);
  read_memory(deck["memory"], problem, settings);
  read_outputs(deck, solver, settings);
  warn_of_idle_settings(deck, solver, settings);
  settings.options.steps = std::min(settings.last_step, settings.steps_between_pauses());
  return settings;
}

Grid read_grid(const Setting& table) {
  table.allow({"cells", "size", "spacing", "origin"});
  Grid grid{.cells = read_extent(table["cells"]), .origin = table["origin"].vector(Point{})};
  if (static_cast<bool>(table["size"]) == static_cast<bool>(table["spacing"])) {
    throw table.error("give either size or spacing");
  }
  grid.spacing = read_lengths(table["size"] ? table["size"] : table["spacing"]);
  for (int axis = 0; axis < 3 && table["size"]; ++axis) grid.spacing.at(axis) /= grid.cells[axis];
  return grid;
}

}  // namespace spillway
