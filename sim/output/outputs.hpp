// The tables, views, snapshots and checkpoints of a run. Every call is collective.
#pragma once

#include "sim/output/output_record.hpp"
#include "sim/output/pending_files.hpp"
#include "sim/output/tables.hpp"
#include "sim/output/view.hpp"

namespace spillway {

class Outputs {
 public:
  // What earlier invocations wrote is kept, even after the simulation's step. On rank 0, `saved` is
  // from the checkpoint that the run goes on from, if there is one.
  Outputs(const Case& study, const std::optional<TableKeys>& saved, Simulation& simulation,
          RunLog& log, Index spool_bytes);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  // The next step after the present one at which the whole state is needed.
  [[nodiscard]] Index next_pause() const;

  // Writes what is due at the present step; at the last one, whatever is on.
  void write_due(bool last);
  void write_checkpoint();

  // Waits for the files that are being written behind the run.
  void publish_files() { pending_.publish(true); }

  void flush_tables() { tables_.value().flush(); }
  void sync_tables();

  // Of the diagnostics' files that were in the folder at the start; -1 if there were none.
  [[nodiscard]] Index step_of_earlier_files() const { return step_of_earlier_files_; }

  // How long the snapshot and checkpoint due at `step` should take, or a checkpoint if the run
  // stops there. Measures the disk if nothing has been written yet.
  double seconds_to_stop_at(Index step);

 private:
  void open_tables(const std::optional<TableKeys>& saved);
  void open_views();
  void find_earlier_files();
  void record_warnings();

  void start_checkpoint(bool is_behind);
  void remove_old_checkpoints();
  void write_last_state();
  void start_snapshot(bool is_behind);
  void with_progress(const std::string& activity, const std::function<void()>& write);

  const Case& study_;
  const Settings& settings_;
  Simulation& simulation_;
  const MpiCommunicator& comm_;
  RunLog& log_;
  OutputNames names_;
  std::optional<OutputRecord> record_;  // On rank 0.
  std::optional<Tables> tables_;
  std::deque<View> views_;
  SnapshotSeries snapshots_;
  Index step_of_earlier_files_ = -1, checkpoint_step_ = -1;
  double seconds_per_byte_ = 0;
  PendingFiles pending_;
};

}  // namespace spillway
