#include "kernels/common/cpu_columns.hpp"
#include "kernels/common/plane_sums.hpp"
#include "kernels/euler/cpu_column.hpp"
#include "kernels/euler/drivers.hpp"
#include "kernels/euler/totals.hpp"

namespace spillway::euler {
namespace {

template <class Stage>
class CpuDriver final : public Kernels {
 public:
  explicit CpuDriver(const Setup& setup)
      : setup_(setup),
        bands_{setup.bounds.cells.x, even_share(setup.bounds.cells.y, most_rows), longest_column,
               1} {
    marchers_.reserve(omp_get_max_threads());
    for (int i = 0; i < omp_get_max_threads(); ++i) marchers_.emplace_back(setup, bands_.height);
  }

  void advance(const StageTask& task) override {
    const Stage stage(setup_, task);
    const Extent cells = setup_.bounds.cells;
    const int threads = threads_for(cells, task.planes, least_cells_per_thread);
    for_tile_columns(cells, bands_, task.planes, threads, [&](const TileColumn& band) {
      marchers_.at(omp_get_thread_num())
          .march(stage, band.y, std::min(band.y + bands_.height, cells.y), band.planes);
    });
  }

  void sum(const SumTask& task) override {
    sum_planes(GasCells<typename Stage::Scalar>(setup_, task), setup_.bounds.cells.area(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override { return {bands_.name()}; }

 private:
  static constexpr int most_rows = 16, longest_column = 256;
  static constexpr Index least_cells_per_thread = 2048;

  Setup setup_;
  Tiling bands_;
  std::vector<CpuMarcher<Stage>> marchers_;
};

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Setup& setup) { return make_driver<CpuDriver>(setup); }

}  // namespace spillway::euler
