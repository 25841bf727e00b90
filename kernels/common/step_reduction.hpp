// What each step tells the engine, in a run whose time step follows the state.
#pragma once

#include <atomic>
#include <bit>

#include "kernels/common/extent.hpp"

namespace spillway {

// A maximum and an integer sum, so the order in which cells are visited does not matter.
struct StepReduction {
  // Of the state after the step: the reciprocal of the longest stable step. These are the bits of a
  // double, which for positive numbers have the order of integers.
  unsigned long long rate_bits = 0;
  unsigned long long fallbacks = 0;

  [[nodiscard]] double rate() const { return std::bit_cast<double>(rate_bits); }

  void merge(const StepReduction& other) {
    rate_bits = std::max(rate_bits, other.rate_bits);
    fallbacks += other.fallbacks;
  }
};

struct ReductionLog {
  StepReduction* reduction = nullptr;  // Null if nobody asks.
  PlaneRange owned;  // Ghost planes repeat another's work, so their fallbacks do not count.

  SPILLWAY_HD void report(double rate, Index fallbacks) const {
    if (reduction == nullptr) return;
#ifdef __CUDA_ARCH__
    const auto bits = static_cast<unsigned long long>(__double_as_longlong(rate));
    if (bits > reduction->rate_bits) atomicMax(&reduction->rate_bits, bits);
    if (fallbacks > 0) atomicAdd(&reduction->fallbacks, fallbacks);
#else
    const auto bits = std::bit_cast<unsigned long long>(rate);
    const std::atomic_ref most(reduction->rate_bits);
    for (unsigned long long seen = most; bits > seen && !most.compare_exchange_weak(seen, bits);) {
    }
    std::atomic_ref(reduction->fallbacks) += fallbacks;
#endif
  }
};

}  // namespace spillway
