// When each operation ran, in the trace format that Perfetto and Chrome open.
#pragma once

#include <vector>

#include "sim/comm/mpi_communicator.hpp"
#include "sim/device/device.hpp"
#include "sim/schedule/schedule.hpp"

namespace spillway {

const char* name_of(Action action);

class Timeline {
 public:
  // Later operations are left out, to keep the file small enough to open.
  static constexpr std::size_t max_operations = 200'000;

  explicit Timeline(Device& device);

  void begin(const Operation& operation, Stream stream, Index step);
  void end();

  // Reads the clocks of what has run. The device must be idle.
  void settle();

  // All ranks' operations, as JSON. Collective.
  [[nodiscard]] std::string text(const MpiCommunicator& comm) const;

 private:
  struct Span {
    Action action;
    Stream stream;
    PlaneRange planes;
    Index step;
    bool is_fused;
    double start = 0, seconds = 0;
  };

  Device* device_;
  std::vector<Span> spans_;
  std::vector<std::unique_ptr<Event>> marks_;  // Two for each span that is not yet settled.
  std::unique_ptr<Event> epoch_;
  double epoch_seconds_ = 0;
  bool open_ = false;
};

}  // namespace spillway
