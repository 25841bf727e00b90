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
  driver->template offer<Tile<Physics, lanes, 32, 8, 4>>(64);
  if constexpr (std::is_same_v<Physics, Stencil<float, false, false>>) {
    driver->template offer<Tile<Physics, lanes, 32, 8, 3>>(64);
    driver->template offer<Tile<Physics, lanes, 32, 16, 4>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 8, 4>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 4, 4>>(64);
    driver->template offer<Tile<Physics, lanes, 16, 16, 4>>(64);
    driver->template offer<Tile<Physics, lanes, 32, 8, 2, Copy::loads>>(64);
    driver->template offer<Tile<Physics, lanes, 64, 8, 4, Copy::bulk>>(64);
    driver->template offer<Tile<Physics, 1, 64, 4, 6>>(64);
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
