// Where and when a solution first went wrong.
#pragma once

#include <atomic>

#include "kernels/common/extent.hpp"

namespace spillway {

// A step and a cell in one word, ordered by step and then by cell. The least key does not depend
// on the order in which cells are visited, so every memory mode reports the same fault.
using FaultKey = unsigned long long;
constexpr FaultKey no_fault = ~FaultKey{0};
constexpr Index max_fault_steps = (Index{1} << (64 - cell_index_bits)) - 1;

struct FaultLog {
  FaultKey* first = nullptr;
  Index step = 0;  // Counted from the last time the log was read.

  SPILLWAY_HD void report(Extent cells, int z, Index cell_in_plane) const {
    const Index cell = wrap(z, cells.z) * cells.area() + cell_in_plane;
    const auto key = static_cast<FaultKey>(step) << cell_index_bits | static_cast<FaultKey>(cell);
#ifdef __CUDA_ARCH__
    if (key < *first) atomicMin(first, key);
#else
    const std::atomic_ref least(*first);
    for (FaultKey seen = least; key < seen && !least.compare_exchange_weak(seen, key);) {
    }
#endif
  }
};

constexpr Index fault_step(FaultKey key) { return static_cast<Index>(key >> cell_index_bits); }
constexpr Index fault_cell(FaultKey key) {
  return static_cast<Index>(key & ((FaultKey{1} << cell_index_bits) - 1));
}

}  // namespace spillway
