#include "kernels/stencil/gpu_driver.cuh"
#include "kernels/wave/drivers.hpp"
#include "kernels/wave/gpu_layers.cuh"

namespace spillway::wave {
namespace {

template <class Real>
__global__ void sample_on_gpu(const __grid_constant__ Sampling task) {
  await_previous_kernel();
  if (thread_index() < task.count) task.sample<Real>(thread_index());
}

template <class Physics>
std::unique_ptr<Kernels> drive(const Physics& physics, const stencil::Setup& setup,
                               Launcher& launcher) {
  using stencil::Tile;
  auto driver = std::make_unique<stencil::GpuDriver<Physics, typename Physics::Cells>>(
      physics, setup, launcher);
  if constexpr (std::is_same_v<typename Physics::Real, float>) {
    driver->template offer<Tile<Physics, reach, 32, 16, 4, 1>>(256);
    driver->template offer<Tile<Physics, reach, 32, 16, 4, 1, true>>(256);
    // It fits sm_75's 64 KiB.
    driver->template offer<Tile<Physics, reach, 16, 16, Physics::own == 2 ? 4 : 3, 2>>(128);
  } else {
    driver->template offer<Tile<Physics, reach, 8, 16, 3, 2>>(128);
    driver->template offer<Tile<Physics, reach, 8, 16, 3, 2, true>>(128);
  }
  return driver;
}

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher) {
  return with_stencil(medium, setup.fp64, [&]<class Physics>(const Physics& physics) {
    return with_layers<GpuLayers<typename Physics::Real>>(drive(physics, setup, launcher), medium,
                                                          setup.bounds.cells, launcher);
  });
}

Sampler gpu_sampler(bool fp64, Launcher& launcher) {
  const GpuKernel<Sampling> kernel(launcher, fp64 ? sample_on_gpu<double> : sample_on_gpu<float>,
                                   128);
  return [kernel](const Sampling& task) { kernel.launch_threads(task.count, task); };
}

}  // namespace spillway::wave
