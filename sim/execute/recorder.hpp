// Holds the observers' records while the device runs ahead of the host.
#pragma once

#include <map>

#include "sim/comm/mpi_communicator.hpp"
#include "sim/model/observer.hpp"

namespace spillway {

// Records lie in pinned host memory, and kernels write them there directly.
class Recorder {
 public:
  Recorder(Device& device, const MpiCommunicator& comm) : device_(&device), comm_(&comm) {}

  Observer* add(std::unique_ptr<Observer> observer) {
    return observers_.emplace_back(std::move(observer)).get();
  }

  void remove_observers() { observers_.clear(); }

  // The latest step up to `last` for which the records from `first` on take little memory.
  [[nodiscard]] Index reach(Index first, Index last) const;

  // Makes room for what is due at steps `first` to `last`. The device must be idle.
  void expect(Index first, Index last, const Clock& clock);
  // The same for one observer, whether it is due or not.
  void expect(Index step, Observer& observer);

  [[nodiscard]] bool expects(Index step) const { return due_.contains(step); }
  void observe(Index step, const FieldViews& views, PlaneRange planes);

  // Hands over the records before `end`, and drops the rest. The device must be idle. Collective.
  void deliver(Index end);

 private:
  struct Arena {
    Buffer buffer;
    Index used = 0;
  };
  struct Record {
    Observer* observer;
    const Arena* arena;
    Index offset;

    [[nodiscard]] std::byte* data() const { return arena->buffer.data() + offset; }
  };

  void reserve(Index step, Observer& observer);
  void make_room();

  Device* device_;
  const MpiCommunicator* comm_;
  std::vector<std::unique_ptr<Observer>> observers_;
  std::multimap<Index, Record> due_;
  Arena for_all_, for_root_;
};

}  // namespace spillway
