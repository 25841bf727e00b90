#include "sim/engine/settings.hpp"

#include <algorithm>

#include "io/array_layout.hpp"
#include "sim/engine/view.hpp"

namespace spillway {
namespace {

constexpr Index max_steps = 1'000'000'000'000;

void read_run(const Setting& run, const Solver& solver, Settings& settings) {
  settings.backend = run["backend"].choice_of({"auto", "cuda", "cpu"}, Backend::automatic);
  if (run["wall_time"]) settings.wall_seconds = run["wall_time"].duration();
  if (run["steps"]) settings.last_step = run["steps"].integer(0, max_steps);
  if (const Setting end = run["end_time"]) {
    const double time_step = solver.problem().time_step;
    settings.last_step = std::min(settings.last_step, first_step_at(end.non_negative(), time_step));
    if (settings.last_step > max_steps) {
      throw end.error("is more than {:.0e} steps of {:.3g}; check its unit", 1.0 * max_steps,
                      time_step);
    }
  }
  if (settings.last_step == never && !solver.convergence(0)) {
    throw run.error("the run has no end; give steps or end_time");
  }
}

void read_memory(const Setting& memory, const Problem& problem, Settings& settings) {
  constexpr int max_depth = 4096;
  WordList modes = mode_names();
  modes.emplace_back("auto");
  const int automatic = static_cast<int>(modes.size()) - 1;
  if (const int mode = memory["mode"].choice(modes, automatic); mode != automatic) {
    settings.wishes.mode = static_cast<Mode>(mode);
  }
  if (const Setting s = memory["device_budget"]) settings.device_budget = s.bytes();
  if (const Setting s = memory["host_budget"]) settings.host_budget = s.bytes();
  if (const Setting s = memory["slab_planes"]) settings.wishes.slab = s.integer(1, max_axis_cells);
  if (const Setting s = memory["steps_per_pass"]) {
    settings.wishes.depth = std::min(s.integer(1, max_depth), problem.longest_pass);
  }
  settings.wishes.steps = settings.last_step;
  settings.tuning.prefetch =
      memory["prefetch"].choice_of({"progressive", "whole", "none"}, Prefetch::progressive);
  settings.tuning.try_ipc = memory["halo"].choice({"host", "auto", "ipc"}, 1) != 0;
}

// `PREFIXevery` in steps, or `PREFIXinterval` in simulated time.
Cadence read_cadence(const Setting& output, const std::string& prefix, double time_step,
                     Index usual) {
  const Setting every = output[prefix + "every"], interval = output[prefix + "interval"];
  if (every && interval && every.is_override() == interval.is_override()) {
    throw interval.error("give this or {}every, not both", prefix);
  }
  const Cadence by_steps(static_cast<double>(every.integer(0, max_steps, usual)));
  const Cadence by_time(interval.non_negative(0) / time_step);
  return interval && !every.is_override() ? by_time : by_steps;
}

Probe read_probe(const Setting& table, const Grid& grid, const std::vector<Probe>& earlier) {
  table.allow({"name", "position"});
  Probe probe{table["name"].label(), table["position"].vector()};

  if (std::ranges::count(earlier, probe.name, &Probe::name) > 0) {
    throw table["name"].error("another probe is called '{}' too; rename one", probe.name);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double at = probe.position.at(axis), slack = 1e-6 * grid.spacing.at(axis);
    if (at < grid.origin.at(axis) - slack || at > grid.far_face(axis) + slack) {
      throw table["position"].error("{} = {} is outside the grid; keep it from {:.9g} to {:.9g}",
                                    "xyz"[axis], at, grid.origin.at(axis), grid.far_face(axis));
    }
  }
  return probe;
}

// The cells whose centres lie between two corners; along an axis with none, the nearest one.
Box read_region(const Setting& setting, const Problem& problem) {
  Box box = problem.shown_box();
  if (!setting) return box;
  const auto corners = setting.items(2, "two corners, [[x, y, z], [x, y, z]]");
  const Grid& grid = problem.grid;
  for (int a = 0; a < 3; ++a) {
    const auto index = [&](int corner) {
      return (corners[corner].vector()[a] - grid.centre(a, 0)) / grid.spacing[a];
    };
    const auto [low, high] = std::minmax({index(0), index(1)});
    const double first = box.low[a], last = box.high[a] - 1, slack = 1e-6;
    if (high < first - 0.5 - slack || low > last + 0.5 + slack) {
      throw setting.error("lies outside the grid, where {} runs from {:.9g} to {:.9g}", "xyz"[a],
                          grid.centre(a, first - 0.5), grid.centre(a, last + 0.5));
    }
    double from = std::ceil(low - slack), to = std::floor(high + slack);
    if (from > to) from = to = std::floor((low + high) / 2 + 0.5 + slack);
    box.low[a] = static_cast<int>(std::clamp(from, first, last));
    box.high[a] = static_cast<int>(std::clamp(to, first, last)) + 1;
  }
  return box;
}

ViewSettings read_view(const Setting& table, const Solver& solver, const Settings& settings) {
  table.allow({"name", "fields", "region", "stride", "every", "interval"});
  ViewSettings view{.name = table["name"].label(),
                    .box = read_region(table["region"], solver.problem())};
  if (view.name.find('/') != std::string::npos || view.name.starts_with('.') ||
      view.name.size() > 200) {
    throw table["name"].error("names a folder; keep it short, with no / and no dot at the start");
  }
  if (std::ranges::count(settings.views, view.name, &ViewSettings::name) > 0) {
    throw table["name"].error("another view is called '{}' too; rename one", view.name);
  }
  WordList known;
  for (const OutputField& field : solver.fields()) known.push_back(field.name);
  if (table["fields"].items().empty()) view.fields = known;
  if (std::ranges::count(known, "velocity") > 0) {
    for (const OutputField& field : derived_fields()) known.push_back(field.name);
  }
  if (std::ranges::count(known, "solid") == 0) known.emplace_back("solid");
  for (const Setting& field : table["fields"].items()) {
    const std::string& name = known.at(field.choice(known));
    if (std::ranges::count(view.fields, name) == 0) view.fields.push_back(name);
  }
  const Setting stride = table["stride"];
  for (int a = 0; a < 3; ++a) {
    view.stride[a] =
        static_cast<int>((stride.is_list() ? stride.items(3, "one number or three")[a] : stride)
                             .integer(1, max_axis_cells, 1));
  }
  // With neither key, only the last step is written.
  view.cadence =
      read_cadence(table, "", solver.problem().time_step, max_steps).ending_at(settings.last_step);
  return view;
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

  const Setting output = deck["output"];
  settings.directory = output["directory"].text("results");
  const auto cadence = [&](const std::string& name, Index usual) {
    return read_cadence(output, name + "_", problem.time_step, usual).ending_at(settings.last_step);
  };
  settings.monitor = cadence("monitor", 100);
  // Averages are kept to be seen, so they bring a snapshot at the last step unless that is turned
  // off.
  const bool shows_averages = output["average_from"] && !output["snapshot_interval"];
  settings.snapshots = cadence("snapshot", shows_averages ? max_steps : 0);
  settings.checkpoints = cadence("checkpoint", 0);
  settings.keep_checkpoints = static_cast<int>(output["keep_checkpoints"].integer(1, 1'000'000, 2));
  for (const Setting& table : deck["probe"].items()) {
    settings.probes.push_back(read_probe(table, problem.shown_grid(), settings.probes));
  }
  for (const Setting& table : deck["view"].items())
    settings.views.push_back(read_view(table, solver, settings));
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

DeckValues physics_of(const Deck& deck, const Problem& problem) {
  // Parameters count through the values that use them.
  const WordList may_change{
      "memory.",   "output.",      "probe.",      "view.",         "parameters.",
      "run.steps", "run.end_time", "run.backend", "run.wall_time", "permeability.tolerance"};
  DeckValues physics = deck.values();
  std::erase_if(physics, [&](const auto& entry) {
    return std::ranges::any_of(may_change,
                               [&](const auto& key) { return entry.first.starts_with(key); });
  });
  physics.emplace("run.time_step", DeckValue{fmt::format("{}", problem.time_step), false});
  return physics;
}

// A default that only one side knows is no change, so a later version may add keys.
void require_same_physics(const DeckValues& saved, const DeckValues& now,
                          const std::string& source) {
  DeckValues keys = saved;
  keys.insert(now.begin(), now.end());
  const auto find = [](const DeckValues& values, const std::string& key) {
    return values.contains(key) ? values.at(key) : DeckValue{"not set", false};
  };
  // What the user wrote is named before what follows from it.
  for (const bool given : {true, false}) {
    for (const auto& [key, ignored] : keys) {
      const DeckValue was = find(saved, key), is = find(now, key);
      const bool counts = given ? was.given || is.given : saved.contains(key) && now.contains(key);
      if (counts && was.text != is.text) {
        throw bad_input(
            "{}: cannot resume, since {} was {} and is now {}. Change it back, or start "
            "anew with --overwrite or another --output",
            source, key, was.text, is.text);
      }
    }
  }
}

}  // namespace spillway
