// Prints what a run reports. Only rank 0 does.
#pragma once

#include "io/base/stopwatch.hpp"
#include "sim/comm/mpi_communicator.hpp"
#include "sim/output/reporter.hpp"

namespace spillway {

std::string text_of(const Progress& progress);
double share_done(const Progress& progress);

class Console final : public Reporter {
 public:
  explicit Console(const MpiCommunicator& comm);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override { clear_bar(); }

  void say(const std::string& line) override;
  void state(const Fact& fact) override;
  void list(const Facts& facts);

  // A bar that redraws itself on a terminal; in a log, a plain line now and then.
  void show(const Progress& progress) override;
  void show(const std::string& activity, double fraction) override;

 private:
  void draw(double fraction, const std::string& text);
  void clear_bar();

  bool speaks_, on_terminal_;
  bool bar_shown_ = false;
  Stopwatch age_;
  double next_draw_;
};

}  // namespace spillway
