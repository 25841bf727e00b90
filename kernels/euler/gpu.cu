#include "kernels/common/column_kernels.hpp"
#include "kernels/common/plane_sums.cuh"
#include "kernels/euler/drivers.hpp"
#include "kernels/euler/gpu_column.cuh"
#include "kernels/euler/totals.hpp"

namespace spillway::euler {
namespace {

// See `Column`.
bool is_simple(const Gas<double>& gas) {
  return gas.varies_along(0) && gas.varies_along(1) && gas.varies_along(2) && gas.viscosity == 0 &&
         gas.gravity == std::array<double, 3>{};
}

template <class Stage>
class GpuDriver final : public Kernels {
 public:
  GpuDriver(const Setup& setup, Launcher& launcher) : setup_(setup), sums_(launcher) {
    auto kernel = march_tile<Stage, false>;
    if constexpr (Stage::radius == 2) {  // WENO has so much arithmetic that it would gain little.
      if (is_simple(setup.gas)) kernel = march_tile<Stage, true>;
    }
    // In rising order, since the last load sets the kernel's limit on shared memory. Three rows fit
    // the 64 KiB of sm_75 in every case.
    for (const int rows : {3, 5, 8, 12, Shape::most_rows}) {
      const Shape tile{rows};
      tiled_.offer({launcher, kernel, tile.threads(), tile.shared_bytes()},
                   {Shape::cells_x, tile.cells_y(), longest_column, start_cost}, tile);
    }
  }

  void advance(const StageTask& task) override {
    tiled_.launch(chosen_, setup_.bounds.cells, task.planes,
                  [&](const TileColumns& columns, Shape tile) {
                    return ColumnLaunch<Stage>{Stage(setup_, task), tile, columns};
                  });
  }

  void sum(const SumTask& task) override {
    sums_(Cells(setup_, task), setup_.bounds.cells.area(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override { return tiled_.names(); }

  void use_tile(int index) override { chosen_ = index; }

 private:
  using Shape = Tile<Stage>;

  using Cells = GasCells<typename Stage::Scalar>;

  static constexpr int longest_column = 256, start_cost = 2;

  Setup setup_;
  ColumnKernels<ColumnLaunch<Stage>, Shape> tiled_;
  int chosen_ = 0;
  GpuPlaneSums<Cells> sums_;
};

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Setup& setup, Launcher& launcher) {
  return make_driver<GpuDriver>(setup, launcher);
}

}  // namespace spillway::euler
