#include "kernels/stencil/gpu_driver.cuh"
#include "kernels/wave/drivers.hpp"

namespace spillway::wave {
namespace {

template <class Real>
__global__ void sample_on_gpu(const __grid_constant__ Sampling task) {
  await_previous_kernel();
  const Index i = thread_index();
  if (i >= task.count) return;
  const Patch patch = task.patches[i];
  task.values[i] = task.value(task.pressure.plane<Real>(patch.z), task.footprints[patch.footprint]);
}

template <class Real>
std::unique_ptr<Kernels> drive(const Medium& medium, const stencil::Setup& setup,
                               Launcher& launcher) {
  using Physics = Stencil<Real>;
  using stencil::Tile;
  auto driver = std::make_unique<stencil::GpuDriver<Physics>>(Physics(medium), setup, launcher);
  if constexpr (std::is_same_v<Real, float>) {
    driver->template offer<Tile<Physics, reach, 32, 16, 4, 1>>(256);
    driver->template offer<Tile<Physics, reach, 16, 16, 4, 2>>(128);  // Fits sm_75's 64 KiB.
  } else {
    driver->template offer<Tile<Physics, reach, 8, 16, 3, 2>>(128);
  }
  return driver;
}

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher) {
  return setup.fp64 ? drive<double>(medium, setup, launcher)
                    : drive<float>(medium, setup, launcher);
}

Sampler gpu_sampler(bool fp64, Launcher& launcher) {
  const GpuKernel<Sampling> kernel(launcher, fp64 ? sample_on_gpu<double> : sample_on_gpu<float>,
                                   128);
  return [kernel](const Sampling& task) { kernel.launch_threads(task.count, task); };
}

}  // namespace spillway::wave
