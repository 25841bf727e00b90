// What a run tells its user. Only rank 0 prints.
#pragma once

#include "io/base/stopwatch.hpp"
#include "sim/model/solver.hpp"

namespace spillway {

struct Progress {
  Index step = 0, last_step = never;
  bool end_is_estimate = false;
  double steps_per_second = 0, mlups = 0;
  std::string status;
  std::optional<double> share_done;  // Where steps are no measure of it.
};

class Console {
 public:
  explicit Console(const MpiCommunicator& comm);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_bar(); }

  void say(const std::string& line);
  void say(const std::vector<Fact>& facts);
  void warn(const std::string& message);
  [[nodiscard]] const WordList& warnings() const { return warnings_; }
  // For what has happened to the results, which a resumed run must go on saying.
  void warn_lastingly(const std::string& message);
  [[nodiscard]] const WordList& lasting_warnings() const { return lasting_warnings_; }

  // A bar that redraws itself on a terminal; in a log, a plain line now and then.
  void show(const Progress& progress);
  // The same for a long piece of output or set-up.
  void show(const std::string& activity, double fraction);

 private:
  void draw(double fraction, const std::string& text);
  void clear_bar();

  bool speaks_, on_terminal_;
  bool bar_shown_ = false;
  WordList warnings_, lasting_warnings_;
  Stopwatch age_;
  double next_draw_;
};

}  // namespace spillway
