// Passes the seam of each stage to the rank below, and takes that of the rank above. See
// `Sweep::has_seams`.
#pragma once

#include "sim/store/state.hpp"

namespace spillway {

class SeamExchange {
 public:
  explicit SeamExchange(const State& state);

  // Follows the copies that take all of a pass's seams to the host.
  void mark_saved(Stream stream) { saved_->record(stream); }
  // Waits for those, and swaps some slots with the neighbours. Every rank makes the same calls in
  // the same order.
  void pass(PlaneRange slots);

 private:
  int first_saved_;
  std::optional<int> below_, above_;
  std::vector<RingView> rings_;  // For each field of each stage.
  std::unique_ptr<Event> saved_;
};

}  // namespace spillway
