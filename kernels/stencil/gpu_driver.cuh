// Runs a stencil on the GPU, with whichever of its kernels the engine has found fastest.
#pragma once

#include "kernels/common/column_kernels.hpp"
#include "kernels/common/plane_sums.cuh"
#include "kernels/stencil/gpu_column.cuh"
#include "kernels/stencil/gpu_plain.cuh"
#include "kernels/stencil/setup.hpp"
#include "kernels/stencil/totals.hpp"

namespace spillway::stencil {

template <class Stencil>
__global__ void inject(const __grid_constant__ InjectionTask task) {
  await_previous_kernel();
  if (thread_index() < task.count) task.apply<Stencil>(thread_index());
}

template <class Stencil, class Cells = BoxCells<typename Stencil::Real>>
class GpuDriver final : public Kernels {
 public:
  GpuDriver(const Stencil& stencil, Setup setup, Launcher& launcher)
      : stencil_(stencil),
        setup_(std::move(setup)),
        launcher_(&launcher),
        plain_(launcher, update_each_cell<Stencil>, plain_threads),
        inject_(launcher, inject<Stencil>, 128),
        sums_(launcher) {}

  // Adds a tiled kernel, if it suits the grid and the card.
  template <class Tile>
  void offer(int longest_column) {
    if (!Tile::suits(setup_.bounds.cells)) return;
    tiled_.offer({*launcher_, march<Tile>, Tile::threads, Tile::shared_bytes},
                 {Tile::width, Tile::rows, longest_column, 2 + Stencil::radius});
  }

  void advance(const StageTask& task) override {
    const Step step(stencil_, setup_.bounds, task);
    if (chosen_ < tiled_.size()) {
      tiled_.launch(
          chosen_, setup_.bounds.cells, task.planes,
          [&](const TileColumns& columns, int) { return ColumnLaunch<Stencil>{step, columns}; });
    } else {
      const PlainLaunch launch(step, task.planes.begin);
      plain_.launch_blocks(Index{launch.blocks_per_plane} * task.planes.size(), launch);
    }
    for_injections(setup_.signals, setup_.bounds.cells, task,
                   [&](const InjectionTask& group) { inject_.launch_threads(group.count, group); });
  }

  void sum(const SumTask& task) override {
    const Box& box = setup_.monitored;
    sums_(Cells(task, setup_.bounds.cells, box), box.extent().area(), within(box, task));
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    std::vector<std::string> names = tiled_.names();
    names.emplace_back("none");
    return names;
  }

  void use_tile(int index) override { chosen_ = index; }

 private:
  Stencil stencil_;
  Setup setup_;
  Launcher* launcher_;
  ColumnKernels<ColumnLaunch<Stencil>> tiled_;
  int chosen_ = 0;
  GpuKernel<PlainLaunch<Stencil>> plain_;
  GpuKernel<InjectionTask> inject_;
  GpuPlaneSums<Cells> sums_;
};

}  // namespace spillway::stencil
