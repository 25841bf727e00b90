#include "sim/output/outputs.hpp"

#include <cstring>

#include "io/base/quantities.hpp"
#include "sim/output/checkpoint.hpp"
#include "sim/output/digest.hpp"
#include "sim/output/probes.hpp"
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

bool has_same_monitor_steps(const Deck& a, const Deck& b) {
  return std::ranges::all_of(std::array{"monitor_every", "monitor_interval"}, [&](const char* key) {
    const auto value = [&](const Deck& deck) {
      return deck["output"][key] ? deck["output"][key].number() : -1;
    };
    return value(a) == value(b);
  });
}

}  // namespace

Outputs::Outputs(const Case& study, Simulation& simulation, Console& console)
    : study_(&study),
      simulation_(&simulation),
      comm_(&simulation.domain().comm()),
      console_(&console),
      names_{study.settings.directory},
      snapshots_(names_.snapshots(), study.solver->problem().shown_grid(), study.solver->fields(),
                 study.deck.text(), *comm_) {
  const Index step = simulation.step();
  std::vector<Probe> labelled_probes = study.settings.probes;
  comm_->on_root([&] {
    const StepFiles checkpoints = names_.checkpoints();
    checkpoints.remove_unfinished();
    std::optional<Deck> saved;
    if (const auto file = checkpoints.file(step); std::filesystem::exists(file)) {
      saved = Deck::parse(hdf5::Reader(file).text("/spillway/deck"), file);
    }
    // Without the row that closed a shorter run, the tables are those of a run that never paused.
    const OutputInterval& monitor = study.settings.monitor;
    drops_closing_row_ = saved && has_same_monitor_steps(*saved, study.deck) && monitor.is_on() &&
                         !monitor.is_due(step, simulation.clock());
    labelled_probes = record_.emplace(names_, saved, console).label(labelled_probes);
    record_->save();
  });
  for (const std::string& warning : snapshots_.open()) console.warn(warning);
  open_tables(labelled_probes);
  open_views();
  find_earlier_files();
  record_warnings();
}

void Outputs::find_earlier_files() {
  comm_->on_root([&] {
    if (!std::filesystem::exists(names_.traces()) && !std::filesystem::exists(names_.surface()))
      return;
    step_of_earlier_files_ = step_of_results(names_.earlier_summary());
    if (const auto& monitor = series_.front().table; monitor && step_of_earlier_files_ < 0) {
      step_of_earlier_files_ = monitor->last_step();
    }
  });
  step_of_earlier_files_ = comm_->from_rank(step_of_earlier_files_);
}

void Outputs::record_warnings() {
  comm_->on_root([&] {
    const auto take_from = [&](const SnapshotSeries& series) {
      if (!series.kept_warning().empty()) console_->warn_lastingly(series.kept_warning());
    };
    take_from(snapshots_);
    for (auto& [view, observer] : views_) take_from(view.series());
    record_.value().save();
  });
}

void Outputs::open_tables(const std::vector<Probe>& labelled_probes) {
  Solver& solver = *study_->solver;
  const OutputInterval& cadence = study_->settings.monitor;
  const std::vector<Probe>& probes = study_->settings.probes;
  const ObserverContext& with = simulation_->context();
  open_table(names_.monitor(), solver.monitor_columns(), [&](const RowWriter& write) {
    return observe_sums(with, cadence, [&solver, write](Index step, auto sums) {
      write(step, solver.monitor_row(sums));
    });
  });
  open_table(names_.probes(), probe_columns(solver, labelled_probes), [&](const RowWriter& write) {
    return observe_probes(with, cadence, solver, probes, write);
  });
  for (const SolverTable& table : solver.tables()) {
    open_table(names_.folder / table.file, table.columns, [&](const RowWriter& write) {
      return observe_steps(cadence, [row = table.row, regular = cadence.ending_at(never), write](
                                        Index step) { write(step, row(regular.is_due(step))); });
    });
  }
}

void Outputs::open_table(
    const std::filesystem::path& file, const WordList& columns,
    const std::function<std::unique_ptr<Observer>(const RowWriter&)>& observe) {
  Series& series = series_.emplace_back();
  const bool wanted = study_->settings.monitor.is_on() && !columns.empty();
  comm_->on_root([&] {
    if (wanted || std::filesystem::exists(file))
      series.table.emplace(file, columns, simulation_->step(), drops_closing_row_);
  });
  if (!wanted) return;
  auto observer = observe([&series, &clock = simulation_->clock()](Index step, auto values) {
    series.last_row = step;
    if (series.table) series.table->add_row(step, clock.time_at(step), values);
  });
  series.observer = observer.get();
  simulation_->recorder().add(std::move(observer));
}

void Outputs::open_views() {
  // A crash may have cut short the indexes of a view that the deck has since dropped.
  comm_->on_root([&] {
    for (const std::filesystem::path& folder : folder_entries(names_.views())) {
      const std::string name = folder.filename();
      if (std::ranges::count(study_->settings.views, name, &ViewSettings::name) > 0) continue;
      if (std::filesystem::is_directory(folder)) const SeriesIndex mended(folder);
    }
  });
  for (const ViewSettings& settings : study_->settings.views) {
    auto& [view, observer] = views_.emplace_back(
        View(settings, *study_->solver, names_.views(), study_->deck.text(), *comm_), nullptr);
    for (const std::string& warning : view.series().open()) console_->warn(warning);
    if (view.series().has_other_frames()) {
      console_->warn_lastingly(fmt::format(
          "view '{}' has changed, so its series holds frames with different fields, regions or "
          "strides; give a changed view a new name to keep them apart",
          settings.name));
    }
    if (!view.is_small()) continue;
    auto made = view.observer(simulation_->context(), study_->settings.last_step);
    observer = made.get();
    simulation_->recorder().add(std::move(made));
  }
}

void Outputs::flush_tables() {
  comm_->agree([&] {
    for (Series& series : series_) {
      if (series.table) series.table->flush();
    }
  });
}

void Outputs::sync_tables() {
  comm_->agree([&] {
    for (Series& series : series_) {
      if (series.table) series.table->sync();
    }
  });
  record_warnings();
}

Index Outputs::next_pause() const {
  const Index next = simulation_->step() + 1;
  const Clock& clock = simulation_->clock();
  Index pause = std::min(study_->settings.snapshots.next(next, clock),
                         study_->settings.checkpoints.next(next, clock));
  for (const auto& [view, observer] : views_) {
    if (observer == nullptr) pause = std::min(pause, view.cadence().next(next, clock));
  }
  return pause;
}

void Outputs::write_due(bool last) {
  const Index step = simulation_->step();
  if (last) {
    simulation_->observe_now();
    for (const Series& series : series_) {
      if (series.observer != nullptr && series.last_row != step)
        simulation_->observe_now(series.observer);
    }
  }
  flush_tables();
  const auto due = [&](const OutputInterval& cadence) {
    return last ? cadence.is_on() : cadence.is_due(step, simulation_->clock());
  };
  for (auto& [view, observer] : views_) {
    if (due(view.cadence()) && view.last_written() != step) view.write(step, *simulation_);
  }
  if (due(study_->settings.snapshots)) write_snapshot();
  if (last && step < step_of_earlier_files_) {
    console_->warn(
        fmt::format("an earlier run in this folder came as far as step {}, so its traces.sgy or "
                    "surface.vtp is kept",
                    step_of_earlier_files_));
  } else if (last) {
    study_->solver->write_last_state(names_.folder, *comm_, [&](const State::Visitor& visit) {
      comm_->agree([&] { simulation_->state().read(simulation_->domain().owned(), visit); });
    });
  }
  if (due(study_->settings.checkpoints)) {
    write_checkpoint();
  } else if (last) {
    sync_tables();
  }
}

void Outputs::timed_write(const std::string& activity, Index bytes,
                          const std::function<void()>& write) {
  const Stopwatch watch;
  const PlaneRange owned = simulation_->domain().owned();
  simulation_->state().on_progress([&](int z) {
    console_->show(activity, static_cast<double>(z - owned.begin) / owned.size());
  });
  write();
  simulation_->state().on_progress({});
  seconds_per_byte_ = watch.seconds() / static_cast<double>(bytes);
}

void Outputs::write_snapshot() {
  const Solver& solver = *study_->solver;
  const Problem& problem = solver.problem();
  const Index step = simulation_->step(), area = problem.grid.cells.area();
  const std::vector<OutputField> fields = solver.fields();
  const Box shown = problem.shown_box();
  const PlaneRange owned = simulation_->domain().owned().within({shown.low[2], shown.high[2]});
  const auto produce = [&](const SnapshotSeries::Sink& sink) {
    std::vector<std::byte> values;
    simulation_->state().read(owned, [&](const Rings& rings, PlaneRange planes) {
      for (std::size_t field = 0; field < fields.size(); ++field) {
        const Index bytes = fields[field].cell_bytes();
        values.resize(std::max<std::size_t>(values.size(), planes.size() * area * bytes));
        for_cell_runs(rings, planes, area, [&](const CellRun& run) {
          solver.decode(field, run, &values[((run.z - planes.begin) * area + run.begin) * bytes]);
        });
        if (problem.shown)
          crop_rows(values.data(), bytes, problem.grid.cells, shown, planes.size());
        sink(field, planes.shifted(-shown.low[2]), values.data());
      }
    });
  };
  timed_write("writing a snapshot", SnapshotSeries::file_bytes(problem.shown_grid(), fields),
              [&] { snapshots_.write(step, simulation_->time(), produce); });
}

void Outputs::write_checkpoint() {
  const Index step = simulation_->step();
  if (std::exchange(checkpoint_step_, step) == step) return;
  const Problem& problem = study_->solver->problem();
  const StepFiles files = names_.checkpoints();
  // A checkpoint promises that the rows before it are on the disk.
  sync_tables();
  timed_write("writing a checkpoint", checkpoint_bytes(problem), [&] {
    spillway::write_checkpoint(files.file(step), *simulation_, physics_of(study_->deck, problem),
                               study_->deck.text());
  });
  comm_->on_root([&] {
    const std::vector<Index> steps = files.steps();
    for (Index i = 0; i < std::ssize(steps) - study_->settings.keep_checkpoints; ++i) {
      std::filesystem::remove(files.file(steps[i]));
    }
  });
}

double Outputs::seconds_to_stop_at(Index step) {
  const Problem& problem = study_->solver->problem();
  Index bytes = checkpoint_bytes(problem);
  if (seconds_per_byte_ == 0) {
    double rate = 0;
    comm_->on_root([&] { rate = measure_write_rate(names_.folder, std::min(bytes, 256 * MiB)); });
    seconds_per_byte_ = 1 / comm_->from_rank(rate);
  }
  if (study_->settings.snapshots.is_due(step, simulation_->clock())) {
    bytes += SnapshotSeries::file_bytes(problem.shown_grid(), study_->solver->fields());
  }
  return seconds_per_byte_ * static_cast<double>(bytes);
}

}  // namespace spillway
