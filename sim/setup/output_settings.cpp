// The parts of a deck that say what a run writes, and when.
#include <algorithm>

#include "sim/physics/common/grid_table.hpp"
#include "sim/setup/settings.hpp"

namespace spillway {
namespace {

// `PREFIXevery` in steps, or `PREFIXinterval` in simulated time.
OutputInterval read_interval(const Setting& output, const std::string& prefix, double time_step,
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

void check_probe(const Setting& table, const Probe& probe, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const double at = probe.position.at(axis), slack = 1e-6 * grid.spacing.at(axis);
    if (at < grid.origin.at(axis) - slack || at > grid.far_face(axis) + slack) {
      throw table["position"].error("{} = {} is outside the grid; keep it from {:.9g} to {:.9g}",
                                    "xyz"[axis], at, grid.origin.at(axis), grid.far_face(axis));
    }
  }
}

ViewSpec read_view(const Setting& table, const Model& model, const Settings& settings) {
  table.allow({"name", "fields", "region", "stride", "every", "interval"});
  ViewSpec view{.name = table["name"].label(), .box = read_region(table["region"], model.problem)};
  if (view.name.find('/') != std::string::npos || view.name.starts_with('.') ||
      view.name.size() > 200) {
    throw table["name"].error("names a folder; keep it short, with no / and no dot at the start");
  }
  if (std::ranges::count(settings.views, view.name, &ViewSpec::name) > 0) {
    throw table["name"].error("another view is called '{}' too; rename one", view.name);
  }
  std::vector<OutputField> known = model.output_fields();
  if (table["fields"].items().empty()) view.fields = known;
  if (const Quantity* velocity = model.quantity("velocity"); velocity && !velocity->field.sampling)
    std::ranges::copy(derived_fields(), std::back_inserter(known));
  // Without bodies no cell is solid, but a view may still ask.
  if (model.quantity(Quantity::solid) == nullptr)
    known.push_back({Quantity::solid, 1, "1", ValueType::u8});
  WordList names(known.size());
  std::ranges::transform(known, names.begin(), &OutputField::name);
  for (const Setting& item : table["fields"].items()) {
    const OutputField& field = known.at(item.choice(names));
    if (std::ranges::count(view.fields, field.name, &OutputField::name) == 0)
      view.fields.push_back(field);
  }
  const Setting stride = table["stride"];
  for (int a = 0; a < 3; ++a) {
    view.stride[a] =
        static_cast<int>((stride.is_list() ? stride.components("one number or three")[a] : stride)
                             .integer(1, max_axis_cells, 1));
  }
  // With neither key, only the last step is written.
  view.interval =
      read_interval(table, "", model.problem.time_step, max_steps).ending_at(settings.last_step);
  return view;
}

}  // namespace

std::filesystem::path read_directory(const Deck& deck) {
  return deck["output"]["directory"].text("results");
}

TableKeys read_table_keys(const Deck& deck) {
  TableKeys keys;
  const Setting every = deck["output"]["monitor_every"],
                interval = deck["output"]["monitor_interval"];
  if (every) keys.monitor_every = every.number();
  if (interval) keys.monitor_interval = interval.number();
  for (const Setting& table : deck["probe"].items()) {
    const std::string name = table.allow({"name", "position"})["name"].label();
    if (std::ranges::count(keys.probes, name, &Probe::name) > 0)
      throw table["name"].error("another probe is called '{}' too; rename one", name);
    keys.probes.push_back({name, table.axes()(table["position"].vector())});
  }
  return keys;
}

void read_outputs(const Deck& deck, const Model& model, Settings& settings) {
  const Problem& problem = model.problem;
  const Setting output = deck["output"];
  settings.directory = read_directory(deck);
  const auto interval = [&](const std::string& name, Index usual) {
    return read_interval(output, name + "_", problem.time_step, usual)
        .ending_at(settings.last_step);
  };
  settings.monitor = interval("monitor", 100);
  // Averages are kept to be seen, so they bring a snapshot at the last step unless that is turned
  // off.
  const bool shows_averages = output["average_from"] && !output["snapshot_interval"];
  settings.snapshots = interval("snapshot", shows_averages ? max_steps : 0);
  settings.checkpoints = interval("checkpoint", 0);
  settings.keep_checkpoints = static_cast<int>(output["keep_checkpoints"].integer(1, 1'000'000, 2));
  settings.tables = read_table_keys(deck);
  for (std::size_t i = 0; const Setting& table : deck["probe"].items())
    check_probe(table, settings.tables.probes[i++], problem.shown_grid().in_users_axes());
  for (const Setting& table : deck["view"].items())
    settings.views.push_back(read_view(table, model, settings));
}

}  // namespace spillway
