#include "sim/output/outputs.hpp"

#include <cstring>

#include "io/base/quantities.hpp"
#include "sim/output/checkpoint.hpp"
#include "sim/output/digest.hpp"
#include "sim/output/planes_around.hpp"
#include "sim/output/summary.hpp"

namespace spillway {
namespace {

// Keeps the part of each plane that is in `box`, in place.
void crop_rows(std::byte* values, Index cell_bytes, Extent cells, const Box& box, int planes) {
  const Index row_bytes = box.extent().x * cell_bytes;
  std::byte* to = values;
  for (Index z = 0; z < planes; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y, to += row_bytes) {
      std::memmove(to, values + ((z * cells.y + y) * cells.x + box.low[0]) * cell_bytes, row_bytes);
    }
  }
}

}  // namespace

Outputs::Outputs(const Case& study, const std::optional<TableKeys>& saved, Simulation& simulation,
                 RunLog& log, Index spool_bytes)
    : study_(study),
      settings_(study.settings),
      simulation_(simulation),
      comm_(simulation.domain().comm()),
      log_(log),
      names_{settings_.directory},
      snapshots_(names_.snapshots(), study.problem().shown_grid(), study.model->output_fields(),
                 study.deck_text, comm_),
      pending_(comm_, spool_bytes) {
  comm_.on_root([&] { names_.checkpoints().remove_unfinished(); });
  open_tables(saved);
  for (const std::string& warning : snapshots_.open()) log.warn(warning);
  open_views();
  find_earlier_files();
  record_warnings();
}

void Outputs::open_tables(const std::optional<TableKeys>& saved) {
  std::vector<Probe> probes = settings_.tables.probes;
  comm_.on_root([&] {
    probes = record_.emplace(names_, saved, log_).label(probes);
    record_->save();
  });
  std::vector<Monitor> monitors = study_.model->monitors;
  monitors.push_back(probe_monitor(*study_.model, probes));
  // Without the row that closed a shorter run, the tables are those of a run that never paused.
  const OutputInterval& interval = settings_.monitor;
  const bool drops_closing_row = saved && saved->monitor_every == settings_.tables.monitor_every &&
                                 saved->monitor_interval == settings_.tables.monitor_interval &&
                                 interval.is_on() &&
                                 !interval.is_due(simulation_.step(), simulation_.clock());
  tables_.emplace(names_.folder, monitors, interval, drops_closing_row, simulation_);
}

void Outputs::find_earlier_files() {
  comm_.on_root([&] {
    if (!std::filesystem::exists(names_.traces()) && !std::filesystem::exists(names_.surface()))
      return;
    step_of_earlier_files_ = step_of_results(names_.earlier_summary());
    if (step_of_earlier_files_ < 0) step_of_earlier_files_ = tables_.value().last_step();
  });
  step_of_earlier_files_ = comm_.from_rank(step_of_earlier_files_);
}

void Outputs::record_warnings() {
  comm_.on_root([&] {
    const auto take_from = [&](const SnapshotSeries& series) {
      if (!series.kept_warning().empty()) log_.warn_lastingly(series.kept_warning());
    };
    take_from(snapshots_);
    for (View& view : views_) take_from(view.series());
    record_.value().save();
  });
}

void Outputs::open_views() {
  // A crash may have cut short the indexes of a view that the deck has since dropped.
  comm_.on_root([&] {
    for (const std::filesystem::path& folder : folder_entries(names_.views())) {
      const std::string name = folder.filename();
      if (std::ranges::count(settings_.views, name, &ViewSpec::name) > 0) continue;
      if (std::filesystem::is_directory(folder)) const SeriesIndex mended(folder);
    }
  });
  for (const ViewSpec& settings : settings_.views) {
    View& view = views_.emplace_back(settings, study_, names_.views(), simulation_);
    for (const std::string& warning : view.series().open()) log_.warn(warning);
    if (view.series().has_other_frames()) {
      log_.warn_lastingly(fmt::format(
          "view '{}' has changed, so its series holds frames with different fields, regions or "
          "strides; give a changed view a new name to keep them apart",
          settings.name));
    }
  }
}

void Outputs::sync_tables() {
  tables_.value().sync();
  record_warnings();
}

Index Outputs::next_pause() const {
  const Index next = simulation_.step() + 1;
  const Clock& clock = simulation_.clock();
  Index pause =
      std::min(settings_.snapshots.next(next, clock), settings_.checkpoints.next(next, clock));
  for (const View& view : views_) {
    if (view.needs_pause()) pause = std::min(pause, view.spec().interval.next(next, clock));
  }
  return pause;
}

void Outputs::write_due(bool last) {
  if (last) tables_.value().close();
  flush_tables();
  const auto due = [&](const OutputInterval& interval) {
    return last ? interval.is_on() : interval.is_due(simulation_.step(), simulation_.clock());
  };
  for (View& view : views_) {
    if (due(view.spec().interval)) view.write();
  }
  // The files of this step need the room of the earlier ones.
  pending_.publish(last || due(settings_.snapshots) || due(settings_.checkpoints));
  if (due(settings_.snapshots)) start_snapshot(!last);
  if (last) write_last_state();
  if (due(settings_.checkpoints)) {
    start_checkpoint(!last);
  } else if (last) {
    sync_tables();
  }
}

void Outputs::write_last_state() {
  PlanesAround state(simulation_);
  const StateReader read = [&](const PlaneVisitor& visitor) {
    comm_.agree([&] { state.read(simulation_.domain().owned(), visitor); });
  };
  for (const auto& diagnostic : study_.model->diagnostics)
    diagnostic->measure_last_state(simulation_.step(), comm_, read);
  if (simulation_.step() < step_of_earlier_files_) {
    return log_.warn(
        fmt::format("an earlier run in this folder came as far as step {}, so its traces.sgy or "
                    "surface.vtp is kept",
                    step_of_earlier_files_));
  }
  for (const auto& diagnostic : study_.model->diagnostics)
    diagnostic->write_last_state(names_.folder, comm_, read);
}

void Outputs::with_progress(const std::string& activity, const std::function<void()>& write) {
  const PlaneRange owned = simulation_.domain().owned();
  simulation_.state().on_progress([&](int z) {
    log_.reporter().show(activity, static_cast<double>(z - owned.begin) / owned.size());
  });
  write();
  simulation_.state().on_progress({});
}

void Outputs::start_snapshot(bool is_behind) {
  const Model& model = *study_.model;
  const Problem& problem = model.problem;
  const Index step = simulation_.step(), area = problem.grid.cells.area();
  const std::vector<OutputField> fields = model.output_fields();
  const Box shown = problem.shown_box();
  const PlaneRange owned = simulation_.domain().owned().within({shown.low[2], shown.high[2]});
  PlanesAround state(simulation_);
  const auto produce = [&](const SnapshotSeries::Sink& sink) {
    std::vector<std::byte> values;
    state.read(owned, [&](const FieldViews& views, PlaneRange planes) {
      for (std::size_t field = 0; field < fields.size(); ++field) {
        const Index bytes = fields[field].cell_bytes();
        values.resize(std::max<std::size_t>(values.size(), planes.size() * area * bytes));
        const Quantity& quantity = model.quantities[field];
        if (quantity.work_out) {
          quantity.work_out(step, views, planes, values.data());
        } else {
          for_cell_runs(views, planes, area, [&](const CellRun& run) {
            quantity.decode(run, &values[((run.z - planes.begin) * area + run.begin) * bytes]);
          });
        }
        if (problem.shown)
          crop_rows(values.data(), bytes, problem.grid.cells, shown, planes.size());
        sink(field, planes.shifted(-shown.low[2]), values.data());
      }
    });
  };
  const double time = simulation_.time();
  with_progress("writing a snapshot", [&] {
    pending_.add(
        snapshot_bytes(shown.extent(), fields), is_behind,
        [&](std::span<std::byte> spool) { return snapshots_.start(step, time, produce, spool); },
        [this, step, time] { snapshots_.add_to_index(step, time); });
  });
}

void Outputs::write_checkpoint() {
  publish_files();
  start_checkpoint(false);
}

void Outputs::start_checkpoint(bool is_behind) {
  const Index step = simulation_.step();
  if (std::exchange(checkpoint_step_, step) == step) return;
  // A checkpoint promises that the rows before it are on the disk.
  sync_tables();
  const auto start = [&](std::span<std::byte> spool) {
    return spillway::start_checkpoint(names_.checkpoints().file(step), simulation_, study_.physics,
                                      study_.deck_text, spool);
  };
  with_progress("writing a checkpoint", [&] {
    pending_.add(study_.problem().checkpoint_bytes(), is_behind, start,
                 [this] { remove_old_checkpoints(); });
  });
}

void Outputs::remove_old_checkpoints() {
  const StepFiles files = names_.checkpoints();
  comm_.on_root([&] {
    const std::vector<Index> steps = files.steps();
    std::vector<std::filesystem::path> old(
        std::max<Index>(std::ssize(steps) - settings_.keep_checkpoints, 0));
    for (std::size_t i = 0; i < old.size(); ++i) old[i] = files.file(steps[i]);
    pending_.remove(std::move(old));
  });
}

double Outputs::seconds_to_stop_at(Index step) {
  const Problem& problem = study_.problem();
  Index bytes = problem.checkpoint_bytes() + pending_.bytes();
  if (pending_.seconds_per_byte() > 0) seconds_per_byte_ = pending_.seconds_per_byte();
  if (seconds_per_byte_ == 0) {
    double rate = 0;
    comm_.on_root([&] { rate = measure_write_rate(names_.folder, std::min(bytes, 256 * MiB)); });
    seconds_per_byte_ = 1 / comm_.from_rank(rate);
  }
  if (settings_.snapshots.is_due(step, simulation_.clock())) {
    bytes += snapshot_bytes(problem.shown_grid().cells, study_.model->output_fields());
  }
  return seconds_per_byte_ * static_cast<double>(bytes);
}

}  // namespace spillway
