#include "kernels/common/gpu_loops.cuh"
#include "kernels/heat/drivers.hpp"
#include "kernels/heat/gpu_fused.cuh"
#include "kernels/stencil/gpu_driver.cuh"

namespace spillway::heat {
namespace {

// Adds a kernel for fused steps to those for single steps.
template <class Tile>
class FusingDriver final : public Kernels {
  using Physics = typename Tile::Stencil;

 public:
  FusingDriver(std::unique_ptr<Kernels> single, const Medium& medium, const stencil::Bounds& bounds,
               Launcher& launcher)
      : single_(std::move(single)),
        medium_(medium),
        bounds_(bounds),
        kernel_(launcher, heat::fuse_steps<Tile>, Tile::threads, FusedMail<Tile>::bytes) {}

  void advance(const StageTask& task) override {
    if (task.steps == 1) return single_->advance(task);
    constexpr Tiling tiling{Tile::width, Tile::height, longest_fused_column, Tile::steps + 1};
    const TileColumns columns(bounds_.cells, tiling, task.planes, kernel_.wave());
    FusedLaunch<Physics> launch{{Physics(medium_), bounds_, task}, {}, {}, columns};
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2; ++side) {
        launch.face_sign[axis][side] = bounds_.is_odd(axis, side) ? -1 : 1;
        launch.face_heat[axis][side] = static_cast<float>(medium_.face_heat[axis][side]);
      }
    }
    kernel_.launch_blocks(columns.count(), launch);
  }

  [[nodiscard]] int fused_steps() const override { return kernel_.wave() > 0 ? Tile::steps : 1; }

  void sum(const SumTask& task) override { single_->sum(task); }
  [[nodiscard]] std::vector<std::string> tiles() const override { return single_->tiles(); }
  void use_tile(int index) override { single_->use_tile(index); }

 private:
  std::unique_ptr<Kernels> single_;
  Medium medium_;
  stencil::Bounds bounds_;
  GpuKernel<FusedLaunch<Physics>> kernel_;
};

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
    driver->template offer<Tile<Physics, 4, 32, 16, 3, 2, true>>(32);
  }
  // Takes rows of any length, and fits the 64 KiB of shared memory that sm_75 has.
  driver->template offer<Tile<Physics, 1, 64, 4, 6, 2>>(256);
  return driver;
}

template <class Physics>
std::unique_ptr<Kernels> with_fusing(std::unique_ptr<Kernels> single, const Medium& medium,
                                     const stencil::Setup& setup, Launcher& launcher) {
  const auto make = [&]<class Tile>(Tile) -> std::unique_ptr<Kernels> {
    return std::make_unique<FusingDriver<Tile>>(std::move(single), medium, setup.bounds, launcher);
  };
  return setup.bounds.cells.x % 4 == 0 ? make(FusedTile<Physics, false>{})
                                       : make(FusedTile<Physics, true>{});
}

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher) {
  auto single = with_stencil(medium, setup.fp64,
                             [&](const auto& physics) { return drive(physics, setup, launcher); });
  if (!can_fuse_steps(medium, setup)) return single;
  return medium.has_resistance
             ? with_fusing<Stencil<float, true, false>>(std::move(single), medium, setup, launcher)
             : with_fusing<Stencil<float, false, false>>(std::move(single), medium, setup,
                                                         launcher);
}

FaceSummer gpu_face_summer(Launcher& launcher) { return GpuLoops::Lines<FaceLines>(&launcher); }

}  // namespace spillway::heat
