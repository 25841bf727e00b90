#include "sim/plan/cost_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/quantities.hpp"
#include "sim/model/survey.hpp"

namespace spillway {
namespace {

// Sizes are added as real numbers, since a mistaken deck may ask for more than an integer holds.
double real(Index count) { return static_cast<double>(count); }
Index whole_bytes(double bytes) { return static_cast<Index>(std::min(bytes, 4e18)); }

// How often something is written in so many steps. The last step always counts.
double times_due(const OutputInterval& interval, double steps) {
  return interval.is_on() ? std::max(1.0, std::ceil(steps / std::max(interval.period(), 1.0))) : 0;
}

double table_bytes(const Case& study, double steps) {
  constexpr double bytes_per_value = 24;
  std::vector<Monitor> monitors = study.model->monitors;
  monitors.push_back(probe_monitor(*study.model, study.settings.tables.probes));
  double columns = 0;
  for (const Monitor& monitor : monitors)
    columns += monitor.columns.empty() ? 0 : real(std::ssize(monitor.columns) + 2);
  // The header and step 0 add a row each.
  return (times_due(study.settings.monitor, steps) + 2) * columns * bytes_per_value;
}

// A record waits for the end of its pass, in an arena with half as much to spare. Ranks join their
// records in a copy.
constexpr double record_copies = 2.5;

// The most cells that a view gathers at once.
Index gathered_cells(const ViewSpec& view, const Grid& grid) {
  const Index around = view.needs_neighbours() ? 3 : 1;
  const Extent n = view.grid_in(grid).cells;
  const auto along = [&](int a) {
    return std::min<Index>({around * n[a], view.box.extent()[a] + 2, grid.cells[a]});
  };
  const Index plane = along(0) * along(1);
  return std::min(plane * along(2), std::max(ViewSpec::most_gathered_cells, around * plane));
}

Index beside_state_bytes(const Case& study, const Sweep& sweep, int ranks) {
  const Problem& problem = study.problem();
  const Extent n = problem.grid.cells;
  const Overhead& overhead = study.model->overhead;
  const double planes = divide_up(n.z, ranks) + 2 * sweep.ghosts(problem.step);
  const double cell_bytes = real(problem.fields.cell_bytes(problem.fields.persistent()));
  double bytes = real(overhead.host_bytes) + planes * real(overhead.host_bytes_per_plane) +
                 record_copies * sweep.depth * real(overhead.record_bytes);
  bytes += real(problem.sparse_bytes(static_cast<int>(planes)));
  if (problem.grid.axes.are_swapped() && study.settings.snapshots.is_on())
    bytes += real(std::min(output_batch_bytes, snapshot_bytes(n, study.model->output_fields())));
  for (const ViewSpec& view : study.settings.views) {
    // Besides a cell's raw values, there are its address and one field, decoded and then written.
    constexpr double working_bytes = 72;
    bytes += real(gathered_cells(view, problem.grid)) *
             (record_copies * times_due(view.interval, sweep.depth) * cell_bytes + working_bytes);
  }
  // A snapshot is decoded in whole planes, and a flat grid's is copied to be written twice.
  if (study.settings.snapshots.is_on())
    bytes += (std::min({n.x, n.y, n.z}) == 1 ? 3 : 1) * real(n.area()) * cell_bytes;
  return whole_bytes(bytes);
}

Index disk_bytes(const Case& study, Index steps) {
  const Problem& problem = study.problem();
  const Settings& settings = study.settings;
  const Overhead& overhead = study.model->overhead;
  const double survey = study.model->survey ? overhead.runs * real(overhead.file_bytes) : 0;
  if (survey > 0 && !has_shot_folders(settings)) return whole_bytes(survey + real(MiB));
  const double each = real(steps) / overhead.runs;
  // Every file holds the deck and its own structure, and a series has two indexes.
  const double wrapping = real(8 * KiB + std::ssize(study.deck_text));
  const auto files = [&](double count, Index bytes) { return count * (real(bytes) + wrapping); };

  // The oldest checkpoint goes only when the next is whole, and a stop writes one unasked.
  const double checkpoints =
      std::clamp(times_due(settings.checkpoints, each), 1.0, settings.keep_checkpoints + 1.0);
  double bytes = files(1, overhead.file_bytes) + table_bytes(study, each) +
                 files(checkpoints, problem.checkpoint_bytes() + overhead.history_bytes) +
                 files(times_due(settings.snapshots, each),
                       snapshot_bytes(problem.shown_grid().cells, study.model->output_fields()));
  for (const ViewSpec& view : settings.views) {
    bytes += files(times_due(view.interval, each),
                   snapshot_bytes(view.grid_in(problem.grid).cells, view.fields));
  }
  return whole_bytes(survey + overhead.runs * bytes);
}

Index spool_bytes(const Case& study, const Plan& plan, const Budgets& budgets, Index used) {
  const Problem& problem = study.problem();
  const Settings& settings = study.settings;
  // The files of the last step are written at once.
  const auto comes_early = [&](const OutputInterval& interval) {
    return interval.is_on() && interval.period() < real(std::min(settings.last_step, max_steps));
  };
  const Extent n = problem.grid.cells;
  Index bytes = comes_early(settings.checkpoints) ? problem.checkpoint_bytes() : 0;
  if (comes_early(settings.snapshots)) bytes += snapshot_bytes(n, study.model->output_fields());
  bytes = divide_up<Index>(bytes, n.z) * divide_up(n.z, plan.ranks);
  // The CPU has no card to keep busy, and the page cache needs room as well.
  if (budgets.device_is_host && bytes > 64 * MiB) return 0;
  return std::clamp<Index>((budgets.host - used) / 4 * 3, 0, bytes);
}

}  // namespace

CostEstimate estimate_cost(const Case& study, const Plan& plan, const Budgets& budgets,
                           std::optional<Index> clock_end) {
  const Model& model = *study.model;
  const Problem& problem = model.problem;
  CostEstimate cost{.mlups = real(problem.grid.cells.volume()) / plan.seconds_per_step * 1e-6,
                    .steps = study.settings.last_step};
  if (cost.steps != never) cost.steps *= model.overhead.runs;
  Index likely_end = model.stop ? model.stop->convergence(0).likely_end : never;
  if (problem.cfl) {
    const Index at_first_pace = first_step_at(study.settings.end_time, problem.time_step);
    likely_end = std::min(likely_end, clock_end.value_or(at_first_pace));
  }
  cost.steps_are_a_guess = likely_end < cost.steps && !(problem.cfl && problem.cfl->is_fixed);
  cost.may_settle_sooner = model.stop && !cost.steps_are_a_guess && cost.steps != never;
  cost.steps = std::min(cost.steps, likely_end);
  if (cost.steps == never) {
    constexpr Index round_number = 100'000;
    cost.steps = round_number;
    cost.is_open_ended = cost.steps_are_a_guess = true;
  }
  cost.seconds = real(cost.steps) * plan.seconds_per_step;

  cost.beside_state_bytes = beside_state_bytes(study, plan.sweep, plan.ranks);
  cost.host_bytes = plan.footprint.host + (budgets.device_is_host ? plan.footprint.device : 0) +
                    cost.beside_state_bytes;
  cost.spool_bytes = spool_bytes(study, plan, budgets, cost.host_bytes);
  if (!plan.sweep.store.has_window) cost.host_bytes += cost.spool_bytes;
  cost.disk_bytes = disk_bytes(study, cost.steps);
  return cost;
}

}  // namespace spillway
