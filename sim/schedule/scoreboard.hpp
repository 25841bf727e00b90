// Finds what an operation must wait for, from the slots that it reads and writes.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/common/extent.hpp"

namespace spillway {

// The latest operations on each slot of one ring.
class Scoreboard {
 public:
  explicit Scoreboard(int slots = 0) : slots_(slots) {}

  // A read waits for the slot's last writer, and a write for its readers too. Adds those to
  // `after`.
  void enter(int operation, PlaneRange planes, bool writes, std::vector<int>& after) {
    const auto wait_for = [&](int other) {
      if (other >= 0 && other != operation &&
          std::find(after.rbegin(), after.rend(), other) == after.rend()) {
        after.push_back(other);
      }
    };
    for (int z = planes.begin; z < planes.end; ++z) {
      Slot& slot = slots_[wrap(z, static_cast<int>(slots_.size()))];
      wait_for(slot.writer);
      if (writes) {
        std::ranges::for_each(slot.readers, wait_for);
        slot.readers.clear();
        slot.writer = operation;
      } else {
        slot.readers.push_back(operation);
      }
    }
  }

 private:
  struct Slot {
    int writer = -1;
    std::vector<int> readers;
  };

  std::vector<Slot> slots_;
};

}  // namespace spillway
