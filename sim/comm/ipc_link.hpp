// Ghost planes of one side, GPU to GPU. Each rank has one outbox on its device, which the ranks
// that need its planes open and copy from.
#pragma once

#include <map>

#include "sim/comm/domain.hpp"
#include "sim/device/device.hpp"

namespace spillway {

// A wait on an IPC event sees only the records made before it. So each record is followed by an
// empty message, and the other rank waits for that message before it waits for the event.
class IpcLink {
 public:
  // Probes every neighbour on this node. With no bytes it serves nobody. Collective.
  IpcLink(const Domain& domain, Side side, Device& device, Index outbox_bytes);
  IpcLink(const IpcLink&) = delete;
  IpcLink& operator=(const IpcLink&) = delete;
  ~IpcLink();

  [[nodiscard]] bool serves(int rank) const { return readers_.contains(rank); }
  [[nodiscard]] bool takes_from(int rank) const { return sources_.contains(rank); }
  [[nodiscard]] Index device_bytes() const { return outbox_.size(); }

  // Once the readers are done with the outbox, has `pack` fill it, and tells them.
  void publish(Stream stream, const std::function<void(std::byte* outbox)>& pack);

  // Once the sources have published, has `unpack` read each outbox, and tells them.
  void collect(Stream stream, const std::function<void(int source, std::byte* outbox)>& unpack);

 private:
  struct Offer;
  struct Source {
    Buffer outbox;
    std::unique_ptr<Event> packed;
  };

  Offer make_offer(Index outbox_bytes);
  void open_source(int rank, const Offer& offer);
  [[nodiscard]] int tag(bool packed) const;

  const MpiCommunicator* comm_;
  Side side_;
  Device* device_;
  bool probed_ = false;
  Buffer outbox_;
  std::unique_ptr<Event> packed_, taken_;
  std::map<int, Source> sources_;
  std::map<int, std::unique_ptr<Event>> readers_;  // Each reader's `taken_`.
  Messages told_, awaited_;
};

}  // namespace spillway
