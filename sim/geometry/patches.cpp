#include "sim/geometry/patches.hpp"

#include "sim/geometry/clusters.hpp"

namespace spillway {

Patches::Patches(const BitPlanes& pores, int z) : first_run_{0} {
  const Extent n = pores.cells();
  for (int y = 0; y < n.y; ++y) {
    for (int x = pores.find(true, 0, y, z); x < n.x; x = pores.find(true, runs_.back().end, y, z)) {
      runs_.push_back({x, pores.find(false, x, y, z), static_cast<int>(runs_.size())});
    }
    first_run_.push_back(runs_.size());
  }
  Clusters joined(std::ssize(runs_));
  for (int y = 1; y < n.y; ++y) {
    for_overlaps(row(y - 1), row(y), [&](int a, int b) { joined.join(a, b); });
  }
  // A set's root is its first run, so it is numbered before the others ask for it.
  for (Index i = 0; i < std::ssize(runs_); ++i) {
    const Index root = joined.find(i).root;
    runs_[i].patch = root == i ? count_++ : runs_[root].patch;
  }
}

}  // namespace spillway
