#include "sim/plan/resources.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/quantities.hpp"
#include "sim/output/checkpoint.hpp"
#include "sim/output/probes.hpp"
#include "sim/output/view.hpp"

namespace spillway {
namespace {

// Sizes are added as real numbers, since a mistaken deck may ask for more than an integer holds.
double real(Index count) { return static_cast<double>(count); }
Index whole_bytes(double bytes) { return static_cast<Index>(std::min(bytes, 4e18)); }

// How often something is written in so many steps. The last step always counts.
double times_due(const OutputInterval& cadence, double steps) {
  return cadence.is_on() ? std::max(1.0, std::ceil(steps / std::max(cadence.period(), 1.0))) : 0;
}

double table_bytes(const Case& study, double steps) {
  constexpr double bytes_per_value = 24;
  std::vector<WordList> tables{study.solver->monitor_columns(),
                               probe_columns(*study.solver, study.settings.probes)};
  for (const SolverTable& table : study.solver->tables()) tables.push_back(table.columns);
  double columns = 0;
  for (const WordList& names : tables) columns += names.empty() ? 0 : real(std::ssize(names) + 2);
  // The header and step 0 add a row each.
  return (times_due(study.settings.monitor, steps) + 2) * columns * bytes_per_value;
}

// A record waits for the end of its pass, in an arena with half as much to spare. Ranks join their
// records in a copy.
constexpr double record_copies = 2.5;

// The raw values of the cells, their addresses, and one field decoded and then written.
double gathering_bytes(const Problem& problem, Index cells, double records) {
  constexpr double working_bytes_per_cell = 72;
  return real(cells) * (record_copies * records * real(problem.scheme.kept_cell_bytes()) +
                        working_bytes_per_cell);
}

}  // namespace

Index side_host_bytes(const Case& study, const Placement& placement) {
  const Problem& problem = study.solver->problem();
  const Sweep& sweep = placement.plan.sweep;
  const int planes =
      divide_up(problem.grid.cells.z, placement.ranks) + 2 * sweep.ghosts(problem.scheme);
  const Overhead overhead = study.solver->overhead(planes);
  double bytes = real(overhead.host_bytes) +
                 record_copies * sweep.depth * real(overhead.record_bytes) +
                 real(planes * problem.side_bytes_per_plane + problem.side_bytes_extra);
  for (const ViewSettings& view : study.settings.views) {
    bytes += gathering_bytes(problem, View::gathered_cells(view, problem),
                             times_due(view.cadence, sweep.depth));
  }
  // A snapshot is decoded in whole planes, and a flat grid's is copied to be written twice.
  if (study.settings.snapshots.is_on()) {
    const Extent n = problem.grid.cells;
    const double copies = std::min({n.x, n.y, n.z}) == 1 ? 3 : 1;
    bytes += copies * real(n.area() * problem.scheme.kept_cell_bytes());
  }
  return whole_bytes(bytes);
}

Index host_bytes(const Case& study, const Placement& placement) {
  const Footprint& need = placement.plan.footprint;
  return need.host + (placement.budgets.device_is_host ? need.device : 0) +
         side_host_bytes(study, placement);
}

Index disk_bytes(const Case& study, Index steps) {
  const Solver& solver = *study.solver;
  const Settings& settings = study.settings;
  const Overhead overhead = solver.overhead(0);
  const double each = real(steps) / overhead.runs;
  // Every file holds the deck and its own structure, and a series has two indexes.
  const double wrapping = real(8 * KiB + std::ssize(study.deck.text()));
  const auto files = [&](double count, Index bytes) { return count * (real(bytes) + wrapping); };

  // The oldest checkpoint goes only when the next is whole, and a stop writes one unasked.
  const double checkpoints =
      std::clamp(times_due(settings.checkpoints, each), 1.0, settings.keep_checkpoints + 1.0);
  double bytes = files(1, overhead.file_bytes) + table_bytes(study, each) +
                 files(checkpoints, checkpoint_bytes(solver.problem()) + overhead.history_bytes) +
                 files(times_due(settings.snapshots, each),
                       SnapshotSeries::file_bytes(solver.problem().shown_grid(), solver.fields()));
  for (const ViewSettings& view : settings.views) {
    bytes += files(times_due(view.cadence, each), View::frame_bytes(view, solver));
  }
  return whole_bytes(overhead.runs * bytes);
}

}  // namespace spillway
