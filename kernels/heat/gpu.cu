#include "kernels/heat/drivers.hpp"
#include "kernels/stencil/gpu_driver.cuh"

namespace spillway::heat {
namespace {

template <class Physics>
std::unique_ptr<Kernels> drive(const Physics& physics, const stencil::Setup& setup,
                               Launcher& launcher) {
  using stencil::Tile;
  auto driver = std::make_unique<stencil::GpuDriver<Physics>>(physics, setup, launcher);
  // In FP64, a value for each thread is as fast as a vector.
  if constexpr (std::is_same_v<typename Physics::Real, float>) {
    if constexpr (Physics::around + Physics::own == 1) {
      driver->template offer<Tile<Physics, 4, 64, 16, 4, 1>>(32);
    }
    driver->template offer<Tile<Physics, 4, 32, 16, 3, 2>>(32);
  }
  // Takes rows of any length, and fits the 64 KiB of shared memory that sm_75 has.
  driver->template offer<Tile<Physics, 1, 64, 4, 6, 2>>(256);
  return driver;
}

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher) {
  return with_stencil(medium, setup.fp64,
                      [&](const auto& physics) { return drive(physics, setup, launcher); });
}

}  // namespace spillway::heat
