// The tables, snapshots and checkpoints of a run. Every call is collective.
#pragma once

#include <deque>

#include "io/output/output_folder.hpp"
#include "io/output/table.hpp"
#include "sim/app/console.hpp"
#include "sim/output/output_record.hpp"
#include "sim/plan/placement.hpp"
#include "sim/output/probes.hpp"
#include "sim/output/view.hpp"

namespace spillway {

class Outputs {
 public:
  // What earlier invocations wrote is kept, even after the simulation's step.
  Outputs(const Case& study, Simulation& simulation, Console& console);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  // The next step after the present one at which the whole state is needed.
  [[nodiscard]] Index next_pause() const;

  // Writes what is due at the present step; at the last one, whatever is on.
  void write_due(bool last);
  void write_checkpoint();
  void flush_tables();
  void sync_tables();

  // Of the solver's own files that were in the folder at the start; -1 if there were none.
  [[nodiscard]] Index step_of_earlier_files() const { return step_of_earlier_files_; }

  // How long the snapshot and checkpoint due at `step` should take, or a checkpoint if the run
  // stops there. Measures the disk if nothing has been written yet.
  double seconds_to_stop_at(Index step);

 private:
  // A table on rank 0, and the observer that feeds it on all ranks.
  struct Series {
    std::optional<Table> table;
    Observer* observer = nullptr;
    Index last_row = -1;
  };

  void open_tables(const std::vector<Probe>& labelled_probes);
  void open_table(const std::filesystem::path& file, const WordList& columns,
                  const std::function<std::unique_ptr<Observer>(const RowWriter&)>& observe);
  void open_views();
  void find_earlier_files();
  void record_warnings();

  void write_snapshot();
  void timed_write(const std::string& activity, Index bytes, const std::function<void()>& write);

  const Case* study_;
  Simulation* simulation_;
  const MpiCommunicator* comm_;
  Console* console_;
  OutputNames names_;
  std::optional<OutputRecord> record_;  // On rank 0.
  bool drops_closing_row_ = false;
  Index step_of_earlier_files_ = -1;
  std::deque<Series> series_;
  std::deque<std::pair<View, Observer*>> views_;  // A large view has no observer.
  SnapshotSeries snapshots_;
  Index checkpoint_step_ = -1;
  double seconds_per_byte_ = 0;
};

}  // namespace spillway
