// Fetch and release in unified mode: prefetch ahead of the sweep, and eviction behind it.
#pragma once

#include <deque>

#include "sim/schedule/schedule.hpp"
#include "sim/store/state.hpp"

namespace spillway {

enum class Prefetch : std::uint8_t {
  progressive,
  whole,  // All of the state at the start of each pass; the driver evicts what does not fit.
  none,
};

class Pager {
 public:
  Pager(Device& device, State& state, const Scheme& scheme, Prefetch policy);

  // `pass` is all the planes that the pass touches.
  void fetch(PlaneRange planes, PlaneRange pass);
  void release(PlaneRange planes, PlaneRange pass);
  void touch(const std::vector<Access>& accesses);

  // The device must be idle.
  void end_pass() { drop_duplicates(0); }

 private:
  // Read-only blocks whose duplicates can go once `unused` is reached.
  struct Retired {
    std::vector<ManagedMemory::Range> ranges;
    std::unique_ptr<Event> unused;
  };

  enum class Round : std::uint8_t { down, up };
  [[nodiscard]] ManagedMemory::Range blocks(int ring, PlaneRange planes, Round begin,
                                            Round end) const;
  void drop_duplicates(std::size_t keep);

  Device* device_;
  State* state_;
  ManagedMemory* memory_;
  const Scheme* scheme_;
  Prefetch policy_;
  bool advised_ = false;
  std::deque<Retired> retired_;
};

}  // namespace spillway
