#include <omp.h>

#include <span>

#include "kernels/common/marches.hpp"
#include "kernels/common/plane_sums.hpp"
#include "kernels/lbm/boundary_cell.hpp"
#include "kernels/lbm/cpu_march.hpp"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/observables.hpp"

namespace spillway::lbm {
namespace {

constexpr int longest_march = 128;
constexpr int march_start_cost = 2;
// Waking a thread for less work than this costs more than it saves.
constexpr Index least_cells_per_thread = 2048;

template <class Storage>
class CpuKernels final : public FlowKernels {
 public:
  explicit CpuKernels(const Lattice& lattice)
      : lattice_(lattice),
        width_(even_share(lattice.cells.x, CpuTile::max_width, vector_bytes / 4)),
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
    auto* boundary = reinterpret_cast<BoundaryCell*>(task.side.data);
    const Averaging& averaging = lattice_.averaging;
#pragma omp parallel num_threads(threads)
    {
      CpuMarcher<Storage>& marcher = marchers_[omp_get_thread_num()];
#pragma omp for schedule(dynamic)
      for (int i = 0; i < marches.count(); ++i) {
        const March march = marches[i];
        const int x = march.tile % along_x * width_, y = march.tile / along_x * height_;
        const CpuTile tile{x, y, std::min(width_, cells.x - x), std::min(height_, cells.y - y)};
        if (lattice_.has_mask) {
          marcher.template march<true>(step, tile, march.planes);
        } else {
          marcher.template march<false>(step, tile, march.planes);
        }
      }
#pragma omp for
      for (Index i = 0; i < task.side.count; ++i) update_boundary_cell<Storage>(step, boundary[i]);
      if (averaging.is_due(task.step)) {
#pragma omp for collapse(2)
        for (int z = task.planes.begin; z < task.planes.end; ++z) {
          for (Index cell = 0; cell < cells.area(); ++cell) {
            add_sample<Storage>(step, task.rings[averaging.ring], averaging.samples_by(task.step),
                                z, cell);
          }
        }
      }
    }
  }

  void sum(const SumTask& task) override {
    sum_planes(FlowCells<Storage>(lattice_, task), lattice_.cells.area(), task);
  }

  void sum_loads(const LoadTask& task) override {
    for (const BoundaryCell& cell : std::span(task.cells, task.count)) {
      if (cell.part >= 0)
        task.loads[Index{cell.z - task.planes.begin} * task.parts + cell.part].merge(cell.load);
    }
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
  std::vector<CpuMarcher<Storage>> marchers_;
};

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Lattice& lattice) {
  return with_storage(lattice.precision, [&]<class Storage>(Storage) -> std::unique_ptr<Kernels> {
    return std::make_unique<CpuKernels<Storage>>(lattice);
  });
}

}  // namespace spillway::lbm
