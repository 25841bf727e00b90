// Copies into shared memory that pass through no register. Cards before sm_80 make them at once.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway {

template <class Item>
SPILLWAY_HD void start_copy(Item* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(Item) < 16) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(Item))
                 : "memory");
  } else {
    SPILLWAY_UNROLL
    for (unsigned at = 0; at < sizeof(Item); at += 16) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address + at),
                   "l"(static_cast<const char*>(from) + at)
                   : "memory");
    }
  }
#else
  *to = *static_cast<const Item*>(from);
#endif
}

SPILLWAY_HD void end_copy_group() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int Pending>
SPILLWAY_HD void await_copy_groups() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace spillway
