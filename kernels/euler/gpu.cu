#include "kernels/common/plane_sums.cuh"
#include "kernels/euler/drivers.hpp"
#include "kernels/euler/gpu_march.cuh"
#include "kernels/euler/totals.hpp"

namespace spillway::euler {
namespace {

template <class Stage>
class GpuDriver final : public Kernels {
 public:
  GpuDriver(const Setup& setup, Launcher& launcher) : setup_(setup), sums_(launcher) {
    // In rising order, since the last load sets the kernel's limit on shared memory. Three rows fit
    // the 64 KiB of sm_75 in every case.
    for (const int rows : {3, 5, 8, 12, Shape::most_rows}) {
      const Shape tile{rows};
      const Kernel kernel(launcher, march_tile<Stage>, tile.threads(), tile.shared_bytes());
      if (kernel.wave() > 0) tiled_.insert(tiled_.begin(), {tile, kernel});
    }
  }

  void advance(const LevelTask& task) override {
    const auto& [tile, kernel] = tiled_.at(chosen_);
    const Extent cells = setup_.bounds.cells;
    const int along_x = divide_up(cells.x, Shape::cells_x);
    const Marches marches(along_x * divide_up(cells.y, tile.cells_y()), task.planes, kernel.wave(),
                          longest_march, start_cost);
    kernel.launch_blocks(marches.count(), {Stage(setup_, task), tile, marches, along_x});
  }

  void sum(const SumTask& task) override {
    sums_(Cells(setup_, task), setup_.bounds.cells.area(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    std::vector<std::string> names;
    names.reserve(tiled_.size());
    for (const auto& [tile, kernel] : tiled_) {
      names.push_back(std::to_string(Shape::cells_x) + " x " + std::to_string(tile.cells_y()));
    }
    return names;
  }

  void use_tile(int index) override { chosen_ = index; }

 private:
  using Shape = Tile<Stage>;
  using Kernel = GpuKernel<MarchLaunch<Stage>>;
  using Cells = GasCells<typename Stage::Scalar>;

  static constexpr int longest_march = 256, start_cost = 2;

  Setup setup_;
  std::vector<std::pair<Shape, Kernel>> tiled_;
  std::size_t chosen_ = 0;
  GpuPlaneSums<Cells> sums_;
};

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Setup& setup, Launcher& launcher) {
  return make_driver<GpuDriver>(setup, launcher);
}

}  // namespace spillway::euler
