// The pores of one plane, as runs along x grouped into patches that are joined within the plane.
#pragma once

#include <functional>
#include <span>

#include "sim/geometry/bit_planes.hpp"

namespace spillway {

class Patches {
 public:
  struct Run {
    int begin, end, patch;
  };

  Patches() = default;
  // The numbering depends on the plane alone, so two ranks agree on it.
  Patches(const BitPlanes& pores, int z);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] std::span<const Run> row(int y) const {
    return std::span(runs_).subspan(first_run_[y], first_run_[y + 1] - first_run_[y]);
  }

  // Calls `act(patch in a, patch in b)` for the runs of two rows that share an x.
  template <class Act>
  static void for_overlaps(std::span<const Run> a, std::span<const Run> b, const Act& act) {
    for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
      if (i->begin < j->end && j->begin < i->end) act(i->patch, j->patch);
      ++(i->end < j->end ? i : j);
    }
  }

 private:
  std::vector<Run> runs_;
  std::vector<std::size_t> first_run_;
  int count_ = 0;
};

}  // namespace spillway
