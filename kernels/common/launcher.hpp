// How a GPU driver loads and launches kernels without calling the CUDA runtime itself.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway {

// A `__global__` function that takes one argument.
struct GpuFunction {
  const void* address = nullptr;
  int threads = 0;
  int shared_bytes = 0;
};

class Launcher {
 public:
  virtual ~Launcher() = default;

  // Loads the function now rather than at first use. Returns how many of its blocks the card runs
  // at once, or 0 if a block does not fit.
  virtual int load(const GpuFunction& function) = 0;

  // Queues the function on the compute stream. It may start before the kernel ahead of it ends, so
  // it must call `await_previous_kernel()` before it touches memory.
  virtual void launch(const GpuFunction& function, Index blocks, const void* argument) = 0;
};

// A loaded kernel with a checked argument type.
template <class Argument>
class GpuKernel {
 public:
  GpuKernel(Launcher& launcher, void (*kernel)(Argument), int threads, int shared_bytes = 0)
      : launcher_(&launcher),
        function_{reinterpret_cast<const void*>(kernel), threads, shared_bytes},
        wave_(launcher.load(function_)) {}

  [[nodiscard]] int wave() const { return wave_; }

  void launch_blocks(Index blocks, const Argument& argument) const {
    if (blocks > 0) launcher_->launch(function_, blocks, &argument);
  }
  void launch_threads(Index threads, const Argument& argument) const {
    launch_blocks(divide_up<Index>(threads, function_.threads), argument);
  }

 private:
  Launcher* launcher_;
  GpuFunction function_;
  int wave_;
};

#ifdef __CUDACC__
// Programmatic dependent launch: lets the next kernel be set up, then waits for the last one.
// It saves as much time as a replayed graph, and does not need two passes to be alike.
__device__ __forceinline__ void await_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// Within the block. The shuffle tells the compiler that a branch on it splits no warp.
__device__ __forceinline__ int warp_index() {
  return __shfl_sync(~0U, static_cast<int>(threadIdx.x) / 32, 0);
}

__device__ __forceinline__ Index thread_index() {
  return Index{blockIdx.x} * blockDim.x + threadIdx.x;
}
#endif

}  // namespace spillway
