// The parts of a model beside its physics. One object may take several roles.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "io/base/output_field.hpp"
#include "io/base/picture.hpp"
#include "io/base/words.hpp"
#include "sim/comm/domain.hpp"
#include "sim/model/fact.hpp"
#include "sim/model/observer.hpp"

namespace spillway {

using Json = nlohmann::ordered_json;

// The solids in the grid.
class Geometry {
 public:
  virtual ~Geometry() = default;

  // Finds those in this rank's planes, before the state exists, and says what it found. Collective.
  virtual Facts prepare(const Domain& domain) = 0;

  [[nodiscard]] virtual std::optional<Picture> preview() const { return {}; }
};

// Something that snapshots, views and probes can show, in the user's units.
struct Quantity {
  // Its cells hold no values where a quantity of this name is 1.
  static constexpr const char* solid = "solid";

  OutputField field;
  // Writes [cell][component], from the run's first cell on.
  std::function<void(const CellRun& cells, std::byte* out)> decode;
  // For a quantity that some solids have too: whether a cell has none of it.
  std::function<bool(const CellRun& cells, Index cell)> is_absent;

  // In place of `decode`, for a quantity that is worked out from other cells: writes whole planes
  // from views that also hold `reach` planes on each side of them. It may use all threads.
  std::function<void(Index step, const FieldViews& on_host, PlaneRange planes, std::byte* out)>
      work_out;
  int reach = 0;

  // All of gathered cells.
  [[nodiscard]] std::vector<double> values(const CellRun& gathered) const {
    const auto as = [&](auto zero) {
      std::vector<decltype(zero)> raw(gathered.end * field.components);
      decode(gathered, reinterpret_cast<std::byte*>(raw.data()));
      return std::vector<double>(raw.begin(), raw.end());
    };
    if (field.type == ValueType::u8) return as(std::uint8_t{});
    return field.type == ValueType::f32 ? as(float{}) : as(double{});
  }
};

// From a field of one byte per cell, in which `bit` marks a solid.
inline Quantity solid_of(FieldId marks, int bit) {
  return {{Quantity::solid, 1, "1", ValueType::u8},
          [marks, bit](const CellRun& cells, std::byte* out) {
            const auto* bytes = cells.plane<std::uint8_t>(marks);
            for (Index i = cells.begin; i < cells.end; ++i)
              *out++ = static_cast<std::byte>((bytes[i] & bit) != 0);
          }};
}

// One cell's share in a value between cells, along one axis.
struct Tap {
  int index;
  double weight;
};

// Columns of a table that has a row at each monitor step. Monitors that name one file share it.
struct Monitor {
  using WriteRow = std::function<void(Index step, std::span<const double> values)>;
  using Scales = std::function<std::vector<double>(std::span<const double> row)>;

  std::string file;
  WordList columns;
  // The diagnostics' observers have had a step before this one gets it. Only the closing row of a
  // run may be at a step that is not due.
  std::function<std::unique_ptr<Observer>(const ObserverContext&, OutputInterval, WriteRow)>
      observer;
  // If `run.steady` watches it: from a row, the size against which a change in each column is
  // judged. That is infinite for a column that does not count.
  Scales scales;
  // Its observer keeps nothing that other ranks need, so they are not sent its records.
  bool only_writes_rows = false;
};

// Columns of monitor.csv. `row` works them out from the sums of each plane.
template <class Sums, class Row>
Monitor monitor_of_sums(PhysicsId<Sums> physics, WordList columns, const Row& row) {
  return {"monitor.csv", std::move(columns),
          [physics, row](const ObserverContext& context, OutputInterval interval,
                         const Monitor::WriteRow& write) {
            return observe_sums(context, physics, interval,
                                [row, write](Index step, std::span<const Sums> planes) {
                                  write(step, row(planes));
                                });
          }};
}

// Shows a visitor this rank's own planes, a few at a time.
using StateReader = std::function<void(const PlaneVisitor&)>;

// Measures something as the run goes, such as forces or traces, and reports it at the end.
class Diagnostic {
 public:
  virtual ~Diagnostic() = default;

  // It may have none.
  virtual std::unique_ptr<Observer> observer(const ObserverContext& /*context*/) { return nullptr; }

  // Adds to the summary's `results`, and returns the lines to print.
  virtual Facts report(Index /*step*/, Json& /*results*/) const { return {}; }

  // Writes its own files, when a run ends or stops. Only rank 0 calls it.
  virtual void write_files(const std::filesystem::path& /*folder*/) const {}

  // Is shown the last state of a run, with the planes that quantities reach. Collective.
  virtual void measure_last_state(Index /*step*/, const MpiCommunicator& /*comm*/,
                                  const StateReader& /*read*/) {}

  // Writes what it makes of the last state of a run. Collective.
  virtual void write_last_state(const std::filesystem::path& /*folder*/,
                                const MpiCommunicator& /*comm*/, const StateReader& /*read*/) {}
};

// Hands out the numbers of a checkpoint in the order in which they were saved.
class HistoryReader {
 public:
  explicit HistoryReader(std::span<const double> values) : left_(values) {}

  // There are fewer, or none, where the checkpoint holds no more.
  std::span<const double> take(std::size_t count) {
    const auto taken = left_.first(std::min(count, left_.size()));
    left_ = left_.subspan(taken.size());
    return taken;
  }
  std::span<const double> rest() { return take(left_.size()); }
  [[nodiscard]] double peek(double fallback) const { return left_.empty() ? fallback : left_[0]; }
  double next(double fallback) { return left_.empty() ? fallback : take(1)[0]; }

 private:
  std::span<const double> left_;
};

// What a part has gathered so far, which checkpoints keep. Parts save in the model's order, so a
// new one goes last.
class History {
 public:
  virtual ~History() = default;

  virtual void save(std::vector<double>& values) const = 0;
  // It refuses a history that does not suit the deck. At step 0 there may be no values at all.
  virtual void restore(Index step, HistoryReader& values) = 0;
  // Converts planes of that checkpoint's state, if its history shows that they were stored
  // otherwise.
  virtual void migrate(const FieldViews& /*views*/, PlaneRange /*planes*/) const {}
};

// For a problem with a `CflRule`.
class TimeStepControl {
 public:
  virtual ~TimeStepControl() = default;

  // Sets `rate` to the highest signal rate of the state that it observes.
  virtual std::unique_ptr<Observer> observe_signal_rate(const ObserverContext& context,
                                                        double& rate) const = 0;

  // Is told of each step that will not be replayed.
  virtual void accept(const StepReduction& step) = 0;
};

struct Convergence {
  bool reached = false;
  bool has_stalled = false;  // More steps would not reach it.
  Index next_test = never;   // Tests fall on fixed steps.
  Index likely_end = never;  // For the progress line and the plan.
  std::string status;
};

// Ends a run when its answer stops changing.
class StopCriterion {
 public:
  virtual ~StopCriterion() = default;

  [[nodiscard]] virtual Convergence convergence(Index step) const = 0;
  // Whether a finished run's `results` already meet this deck's tolerance.
  [[nodiscard]] virtual bool is_met_by(const Json& results) const = 0;
};

}  // namespace spillway
