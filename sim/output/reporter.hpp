// How a run speaks to its caller. The library prints nothing itself.
#pragma once

#include <algorithm>
#include <optional>

#include "io/base/words.hpp"
#include "sim/model/fact.hpp"
#include "sim/model/problem.hpp"

namespace spillway {

struct Progress {
  Index step = 0, last_step = never;
  bool end_is_estimate = false;
  double steps_per_second = 0, mlups = 0;
  std::string status;
  std::optional<double> share_done;  // Where steps are no measure of it.
};

// Every rank calls its own. This one is silent.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void say(const std::string& /*line*/) {}
  virtual void state(const Fact& /*fact*/) {}
  virtual void show(const Progress& /*progress*/) {}
  // The progress of a long piece of output or set-up.
  virtual void show(const std::string& /*activity*/, double /*fraction*/) {}
};

// Passes one run's facts on, and keeps its warnings for the summary. Each is given once.
class RunLog {
 public:
  explicit RunLog(Reporter& reporter) : reporter_(&reporter) {}

  [[nodiscard]] Reporter& reporter() const { return *reporter_; }
  [[nodiscard]] const WordList& warnings() const { return warnings_; }
  [[nodiscard]] const WordList& lasting_warnings() const { return lasting_warnings_; }

  void state(const Facts& facts) {
    for (const Fact& fact : facts) {
      if (!fact.is_warning() || add_new(warnings_, fact.text)) reporter_->state(fact);
    }
  }
  void warn(const std::string& message) { state({Fact::warning(message)}); }

  // For what has happened to the results, which a resumed run must go on saying.
  void warn_lastingly(const std::string& message) {
    add_new(lasting_warnings_, message);
    warn(message);
  }

 private:
  static bool add_new(WordList& list, const std::string& message) {
    if (std::ranges::count(list, message) > 0) return false;
    list.push_back(message);
    return true;
  }

  Reporter* reporter_;
  WordList warnings_, lasting_warnings_;
};

}  // namespace spillway
