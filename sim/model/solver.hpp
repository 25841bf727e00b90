// What a solver gives the engine. It knows nothing of memory modes, and of ranks only its planes.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/deck/deck.hpp"
#include "io/base/picture.hpp"
#include "io/output/snapshots.hpp"
#include "io/base/words.hpp"
#include "sim/comm/domain.hpp"
#include "sim/model/observer.hpp"

namespace spillway {

using Json = nlohmann::ordered_json;

// A line of the plan or of the results. One that is labelled "warning" also goes into the summary.
struct Fact {
  std::string label, text;

  static Fact warning(std::string text) { return {"warning", std::move(text)}; }
  [[nodiscard]] bool is_warning() const { return label == "warning"; }
};

// A list of items for each plane, which a level gets with its planes.
struct SideData {
  Index item_bytes = 0;
  std::vector<Index> first_item;  // For each stored plane, and one past the last.
  std::vector<std::byte> items;
};

// Cells [begin, end) of plane z of the kept rings, in host memory.
struct CellRun {
  const Rings* rings;
  int z;
  Index area, begin, end;
  std::span<const CellAddress> gathered{};  // Where each cell is from, if not from that plane.

  [[nodiscard]] CellAddress address(Index cell) const {
    return gathered.empty() ? CellAddress{z, static_cast<int>(cell)} : gathered[cell];
  }
};

// For a run that ends when its answer stops changing.
struct Convergence {
  bool reached = false;
  Index next_test = never;   // Tests fall on fixed steps.
  Index likely_end = never;  // For the progress line and the plan.
  std::string status;
};

// One cell's share in a value between cells, along one axis.
struct Tap {
  int index;
  double weight;
};

// A table of the solver's own, with a row at each monitor step. Its observers have had that step by
// then. Only the closing row of a run can be off the cadence, and so not `regular`.
struct SolverTable {
  std::string file;
  WordList columns;
  std::function<std::vector<double>(bool regular)> row;
};

// What a solver holds and writes besides its state and its tables. These are upper estimates.
struct Overhead {
  Index host_bytes = 0;     // On each rank, at the peak.
  Index record_bytes = 0;   // What its observers record in a step, on average.
  Index history_bytes = 0;  // In a checkpoint.
  Index file_bytes = 0;     // Its own files.
  int runs = 1;             // The runs that the deck stands for, each with a folder of results.
};

// Shows this rank's own planes, a few at a time.
using StateReader = std::function<void(const std::function<void(const Rings&, PlaneRange)>&)>;

class Solver {
 public:
  virtual ~Solver() = default;

  [[nodiscard]] virtual const Problem& problem() const = 0;
  [[nodiscard]] virtual std::vector<Fact> facts() const = 0;
  [[nodiscard]] virtual WordList warnings() const { return {}; }

  // For the plan, on a rank that stores this many planes.
  [[nodiscard]] virtual Overhead overhead(int /*planes*/) const { return {}; }

  [[nodiscard]] virtual std::optional<Picture> preview() const { return {}; }

  // For the GPU, or for the CPU if `launcher` is null.
  [[nodiscard]] virtual std::unique_ptr<Kernels> kernels(Launcher* launcher) const = 0;

  // Reads the geometry of this rank's planes, before the state exists. Collective. Returns what it
  // found out.
  virtual std::vector<Fact> prepare(const Domain& /*domain*/) { return {}; }

  // These fill planes in host memory, which may be ghosts. They may use all threads.
  [[nodiscard]] virtual SideData side_data(PlaneRange /*stored*/) const { return {}; }
  virtual void write_constants(const Rings& /*rings*/, PlaneRange /*planes*/) const {}
  virtual void write_initial_state(const Rings& rings, PlaneRange planes) const = 0;

  // Zeroes the values that mean nothing, before planes are hashed or saved.
  virtual void tidy(const CellRun& /*cells*/) const {}

  // What snapshots and probes show, in the user's units. A field called "solid" marks the cells
  // that hold no values. `decode` writes [cell][component], from the run's first cell on.
  [[nodiscard]] virtual std::vector<OutputField> fields() const = 0;
  virtual void decode(std::size_t field, const CellRun& cells, std::byte* out) const = 0;

  // How a probe at the fractional cell index `at` is interpolated; empty for linearly.
  [[nodiscard]] virtual std::vector<Tap> probe_taps(int /*axis*/, double /*at*/) const {
    return {};
  }

  // A monitor row, from the record of `observe_sums`.
  [[nodiscard]] virtual WordList monitor_columns() const = 0;
  [[nodiscard]] virtual std::vector<double> monitor_row(std::span<const std::byte> sums) const = 0;

  // For a problem with pacing: the highest signal rate in such a record, and the fallbacks of steps
  // that have been accepted.
  [[nodiscard]] virtual double signal_rate(std::span<const std::byte> /*sums*/) const { return 0; }
  virtual void count_fallbacks(Index /*fallbacks*/) {}

  virtual std::vector<std::unique_ptr<Observer>> observers(const ObserverContext& /*context*/) {
    return {};
  }

  virtual std::vector<SolverTable> tables() { return {}; }

  // Empty unless the run ends by converging.
  [[nodiscard]] virtual std::optional<Convergence> convergence(Index /*step*/) const { return {}; }
  // Whether a finished run's `results` already meet this deck's tolerance.
  [[nodiscard]] virtual bool is_met_by(const Json& /*results*/) const { return false; }

  // What the solver's own observers have gathered, for checkpoints.
  [[nodiscard]] virtual std::vector<double> history() const { return {}; }
  // The solver that goes on with a run of these saved values, if its rules differ from this one's.
  [[nodiscard]] virtual std::unique_ptr<Solver> as_started(const Deck& /*deck*/,
                                                           const DeckValues& /*saved*/) const {
    return nullptr;
  }
  // Refuses a checkpoint whose history does not suit the outputs that the deck now asks for.
  virtual void require_resumable(Index /*step*/, std::span<const double> /*history*/) const {}
  // Converts planes of a checkpoint's state, if its history shows that they were stored otherwise.
  virtual void migrate(std::span<const double> /*history*/, const Rings& /*rings*/,
                       PlaneRange /*planes*/) const {}
  // The history is empty when a run is replayed from its start.
  virtual void restore(std::span<const double> /*history*/) {}

  // Adds to the summary's `results`, and returns the lines to print.
  virtual std::vector<Fact> report(Index /*step*/, Json& /*results*/) const { return {}; }

  // Writes the solver's own files, when a run ends or stops. Called on rank 0.
  virtual void write_files(const std::filesystem::path& /*folder*/, Index /*step*/) const {}

  // Writes what it makes of the last state of a run. Collective.
  virtual void write_last_state(const std::filesystem::path& /*folder*/, const MpiCommunicator& /*comm*/,
                                const StateReader& /*read*/) const {}

  // What to try when the solution diverges.
  [[nodiscard]] virtual std::string remedy() const = 0;
};

}  // namespace spillway
