#include "kernels/heat/drivers.hpp"
#include "kernels/stencil/gpu_driver.cuh"

namespace spillway::heat {
namespace {

template <class Physics>
std::unique_ptr<Kernels> drive(const Physics& physics, const stencil::Setup& setup,
                               Launcher& launcher) {
  using stencil::Copy;
  using stencil::Tile;
  constexpr int lanes = 16 / sizeof(typename Physics::Real);
  auto driver = std::make_unique<stencil::GpuDriver<Physics>>(physics, setup, launcher);
  driver->template offer<Tile<Physics, lanes, 32, 8, 3, 3>>(64);
  if constexpr (std::is_same_v<Physics, Stencil<float, true, false>>) {
    driver->template offer<Tile<Physics, lanes, 32, 16, 4, 1>>(64);
    driver->template offer<Tile<Physics, lanes, 32, 16, 3, 2>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 8, 4, 1, Copy::bulk>>(64);
  }
  if constexpr (std::is_same_v<Physics, Stencil<float, false, false>>) {
    driver->template offer<Tile<Physics, lanes, 32, 16, 3, 2>>(64);
    driver->template offer<Tile<Physics, lanes, 32, 16, 4, 2>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 16, 4, 1>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 8, 4, 2, Copy::bulk>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 8, 3, 2, Copy::bulk>>(64);
    driver->template offer<Tile<Physics, lanes, 128, 8, 4, 1, Copy::bulk>>(64);
    driver->template offer<Tile<Physics, 1, 64, 8, 6, 4>>(64);
  }
  return driver;
}

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher) {
  return with_stencil(medium, setup.fp64,
                      [&](const auto& physics) { return drive(physics, setup, launcher); });
}

}  // namespace spillway::heat
