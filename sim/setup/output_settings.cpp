// The parts of a deck that say what a run writes, and when.
#include <algorithm>

#include "sim/setup/settings.hpp"
#include "sim/output/view.hpp"

namespace spillway {
namespace {

// `PREFIXevery` in steps, or `PREFIXinterval` in simulated time.
OutputInterval read_cadence(const Setting& output, const std::string& prefix, double time_step,
                     Index usual) {
  const Setting every = output[prefix + "every"], interval = output[prefix + "interval"];
  if (every && interval && every.is_override() == interval.is_override()) {
    throw interval.error("give this or {}every, not both", prefix);
  }
  const bool by_time = interval && !every.is_override();
  (by_time ? every : interval).ignore();
  return by_time ? OutputInterval::in_time(interval.non_negative(), time_step)
                 : OutputInterval(static_cast<double>(every.integer(0, max_steps, usual)));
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

}  // namespace

void read_outputs(const Deck& deck, const Solver& solver, Settings& settings) {
  const Problem& problem = solver.problem();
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
}

}  // namespace spillway
