// What a run reports, as one JSON object to a line, for a program that drives it.
#pragma once

#include "io/base/communicator.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/output/reporter.hpp"

namespace spillway {

class JsonConsole final : public Reporter {
 public:
  // Only rank 0 prints.
  explicit JsonConsole(const Communicator& comm) : speaks_(comm.is_root()) {}

  void say(const std::string& line) override;
  void state(const Fact& fact) override;
  void show(const Progress& progress) override;
  void show(const std::string& activity, double fraction) override;

 private:
  void send(const std::string& line) const;

  bool speaks_;
  Stopwatch age_;
  double next_progress_ = 0;
};

}  // namespace spillway
