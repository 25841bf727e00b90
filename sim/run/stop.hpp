// Decides when a run must stop early: on request, or before its time is up.
#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "io/base/interruption.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/comm/mpi_communicator.hpp"

namespace spillway {

// How a run's caller asks it to stop, from any thread or from a signal handler. It is enough to ask
// one rank.
class StopFlag {
 public:
  // `reason`, such as "SIGINT", must outlive the run.
  void request(const char* reason) { reason_ = reason; }
  // Null until a stop is requested.
  [[nodiscard]] const char* reason() const { return reason_; }

  // While this holds, the process can end at any moment and lose nothing.
  [[nodiscard]] bool is_setting_up() const { return is_setting_up_; }

 private:
  friend class SetUpPhase;

  std::atomic<const char*> reason_ = nullptr;
  std::atomic<bool> is_setting_up_ = false;
};

// While this exists there is nothing to save, so a requested stop ends long work with an error.
class SetUpPhase {
 public:
  explicit SetUpPhase(StopFlag& flag);
  SetUpPhase(const SetUpPhase&) = delete;
  SetUpPhase& operator=(const SetUpPhase&) = delete;
  ~SetUpPhase() { flag_->is_setting_up_ = false; }

 private:
  StopFlag* flag_;
  InterruptionScope scope_;
};

Error stopped_in_set_up(const char* reason);

class StopWatcher {
 public:
  // The deadline is the earlier of `wall_seconds` on `since_launch` and the Slurm job's end.
  StopWatcher(const StopFlag& flag, const Stopwatch& since_launch,
              std::optional<double> wall_seconds);

  [[nodiscard]] double seconds_since_launch() const { return since_launch_.seconds(); }
  [[nodiscard]] bool has_deadline() const { return deadline_.has_value(); }

  // Why the run must stop now, if it must, given the time that going on and then stopping would
  // take. All ranks get the same answer. Collective.
  [[nodiscard]] std::optional<std::string> reason(const MpiCommunicator& comm,
                                                  double seconds_needed) const;

 private:
  const StopFlag* flag_;
  Stopwatch since_launch_;
  std::optional<double> deadline_;
};

}  // namespace spillway
