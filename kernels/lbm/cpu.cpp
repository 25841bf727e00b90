#include <omp.h>

#include "kernels/common/marches.hpp"
#include "kernels/common/plane_sums.hpp"
#include "kernels/lbm/cpu_march.hpp"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/moving_wall.hpp"
#include "kernels/lbm/observables.hpp"

namespace spillway::lbm {
namespace {

constexpr int longest_march = 128;
constexpr int march_start_cost = 2;
// Waking a thread for less work than this costs more than it saves.
constexpr Index least_cells_per_thread = 2048;

class CpuKernels final : public Kernels {
 public:
  explicit CpuKernels(const Lattice& lattice)
      : lattice_(lattice),
        width_(even_share(lattice.cells.x, CpuTile::max_width, lanes)),
        height_(even_share(lattice.cells.y, CpuTile::max_height, 1)),
        marchers_(omp_get_max_threads()) {}

  void advance(const LevelTask& task) override {
    const Step step(lattice_, task);
    const Extent cells = lattice_.cells;
    const int along_x = divide_up(cells.x, width_);
    const auto threads = static_cast<int>(std::clamp<Index>(
        cells.area() * task.planes.size() / least_cells_per_thread, 1, std::ssize(marchers_)));
    const Marches marches(along_x * divide_up(cells.y, height_), task.planes, threads,
                          longest_march, march_start_cost);
    const auto* driven = reinterpret_cast<const DrivenCell*>(task.side.data);
#pragma omp parallel num_threads(threads)
    {
      CpuMarcher& marcher = marchers_[omp_get_thread_num()];
#pragma omp for schedule(dynamic)
      for (int i = 0; i < marches.count(); ++i) {
        const March march = marches[i];
        const int x = march.tile % along_x * width_, y = march.tile / along_x * height_;
        const CpuTile tile{x, y, std::min(width_, cells.x - x), std::min(height_, cells.y - y)};
        if (lattice_.has_solids) {
          marcher.march<true>(step, tile, march.planes);
        } else {
          marcher.march<false>(step, tile, march.planes);
        }
      }
#pragma omp for nowait
      for (Index i = 0; i < task.side.count; ++i) update_driven_cell(step, driven[i]);
    }
  }

  void sum(const SumTask& task) override {
    sum_planes(FlowCells(lattice_, task), lattice_.cells.area(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    return {std::to_string(width_) + " x " + std::to_string(height_)};
  }

 private:
  // The size of the fewest equal parts of `total` that are no larger than `most`.
  static int even_share(int total, int most, int multiple) {
    return round_up(divide_up(total, divide_up(total, most)), multiple);
  }

  Lattice lattice_;
  int width_, height_;
  std::vector<CpuMarcher> marchers_;
};

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Lattice& lattice) {
  return std::make_unique<CpuKernels>(lattice);
}

}  // namespace spillway::lbm
