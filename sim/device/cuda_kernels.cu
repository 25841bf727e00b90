// The engine's own kernels, which only move bytes.
#include "sim/device/cuda.hpp"

namespace spillway::cuda {
namespace {

__global__ void gather_cells(const __grid_constant__ Gather task) {
  await_previous_kernel();
  if (thread_index() < task.values()) task.move(thread_index());
}

__global__ void copy_bytes(const __grid_constant__ Copy copy) {
  static_assert(sizeof(uint4) == copy_bytes_per_thread);
  await_previous_kernel();
  const Index at = thread_index() * copy_bytes_per_thread;
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(copy.to) | reinterpret_cast<std::uintptr_t>(copy.from);
  if (addresses % sizeof(uint4) == 0 && at + copy_bytes_per_thread <= copy.bytes) {
    *reinterpret_cast<uint4*>(copy.to + at) = *reinterpret_cast<const uint4*>(copy.from + at);
  } else {
    for (Index i = at; i < min(at + copy_bytes_per_thread, copy.bytes); ++i) {
      copy.to[i] = copy.from[i];
    }
  }
}

}  // namespace

GpuKernel<Gather> load_gather_kernel(Launcher& launcher) { return {launcher, gather_cells, 128}; }
GpuKernel<Copy> load_copy_kernel(Launcher& launcher) { return {launcher, copy_bytes, 256}; }

}  // namespace spillway::cuda
