#include "sim/engine/outputs.hpp"

#include "io/quantities.hpp"
#include "sim/engine/checkpoint.hpp"
#include "sim/engine/digest.hpp"
#include "sim/engine/probes.hpp"

namespace spillway {

Outputs::Outputs(const Job& job, Simulation& simulation, Console& console)
    : job_(&job),
      simulation_(&simulation),
      world_(&simulation.domain().world()),
      console_(&console),
      names_{job.settings.directory},
      snapshots_(names_.snapshots(), job.solver->problem().grid, job.solver->fields(),
                 job.deck.text(), *world_) {
  snapshots_.keep_up_to(simulation.step());
  world_->on_root([&] { names_.checkpoints().remove_from(simulation.step() + 1); });
  open_tables();
}

void Outputs::open_tables() {
  const Solver& solver = *job_->solver;
  const Settings& settings = job_->settings;
  const auto open = [&](Series& series, const std::filesystem::path& file, const WordList& columns,
                        std::unique_ptr<Observer> observer) {
    const bool wanted = settings.monitor.is_on() && !columns.empty();
    world_->on_root([&] {
      if (wanted || std::filesystem::exists(file))
        series.table.emplace(file, columns, simulation_->step());
    });
    if (!wanted) return;
    series.observer = observer.get();
    simulation_->recorder().add(std::move(observer));
  };
  const Instruments& with = simulation_->instruments();
  open(series_[0], names_.monitor(), solver.monitor_columns(),
       observe_sums(with, settings.monitor, [this](Index step, std::span<const std::byte> sums) {
         add_row(series_[0], step, job_->solver->monitor_row(sums));
       }));
  open(series_[1], names_.probes(), probe_columns(solver, settings.probes),
       observe_probes(with, settings.monitor, solver, settings.probes,
                      [this](Index step, auto values) { add_row(series_[1], step, values); }));
}

void Outputs::add_row(Series& series, Index step, std::span<const double> values) const {
  series.last_row = step;
  const double time = static_cast<double>(step) * job_->solver->problem().time_step;
  if (series.table) series.table->add_row(step, time, values);
}

void Outputs::flush_tables() {
  world_->agree([&] {
    for (Series& series : series_) {
      if (series.table) series.table->flush();
    }
  });
}

Index Outputs::next_pause() const {
  const Index next = simulation_->step() + 1;
  return std::min(job_->settings.snapshots.next(next), job_->settings.checkpoints.next(next));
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
  const auto due = [&](const Cadence& cadence) {
    return last ? cadence.is_on() : cadence.is_due(step);
  };
  if (due(job_->settings.snapshots)) write_snapshot();
  if (due(job_->settings.checkpoints)) write_checkpoint();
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
  const Solver& solver = *job_->solver;
  const Problem& problem = solver.problem();
  const Index step = simulation_->step(), area = problem.grid.cells.area();
  const std::vector<OutputField> fields = solver.fields();
  const auto produce = [&](const SnapshotSeries::Sink& sink) {
    std::vector<std::byte> values;
    simulation_->state().read(simulation_->domain().owned(), [&](const Rings& rings,
                                                                 PlaneRange planes) {
      for (std::size_t field = 0; field < fields.size(); ++field) {
        const Index bytes = fields[field].cell_bytes();
        values.resize(std::max<std::size_t>(values.size(), planes.size() * area * bytes));
        for_cell_runs(rings, planes, area, [&](const CellRun& run) {
          solver.decode(field, run, &values[((run.z - planes.begin) * area + run.begin) * bytes]);
        });
        sink(field, planes, values.data());
      }
    });
  };
  timed_write("writing a snapshot", SnapshotSeries::file_bytes(problem.grid, fields), [&] {
    snapshots_.write(step, static_cast<double>(step) * problem.time_step, produce);
  });
}

void Outputs::write_checkpoint() {
  const Index step = simulation_->step();
  if (std::exchange(checkpoint_step_, step) == step) return;
  const Problem& problem = job_->solver->problem();
  const StepFiles files = names_.checkpoints();
  // A checkpoint promises that the rows before it are on the disk.
  world_->agree([&] {
    for (Series& series : series_) {
      if (series.table) series.table->sync();
    }
  });
  timed_write("writing a checkpoint", checkpoint_bytes(problem), [&] {
    spillway::write_checkpoint(files.file(step), *simulation_, physics_of(job_->deck, problem),
                               job_->deck.text());
  });
  world_->on_root([&] {
    const std::vector<Index> steps = files.steps();
    for (Index i = 0; i < std::ssize(steps) - job_->settings.keep_checkpoints; ++i) {
      std::filesystem::remove(files.file(steps[i]));
    }
  });
}

double Outputs::seconds_to_stop_at(Index step) {
  const Problem& problem = job_->solver->problem();
  Index bytes = checkpoint_bytes(problem);
  if (seconds_per_byte_ == 0) {
    double rate = 0;
    world_->on_root([&] { rate = measure_write_rate(names_.folder, std::min(bytes, 256 * MiB)); });
    seconds_per_byte_ = 1 / world_->from_rank(rate);
  }
  if (job_->settings.snapshots.is_due(step)) {
    bytes += SnapshotSeries::file_bytes(problem.grid, job_->solver->fields());
  }
  return seconds_per_byte_ * static_cast<double>(bytes);
}

}  // namespace spillway
