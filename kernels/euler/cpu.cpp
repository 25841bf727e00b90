#include <omp.h>

#include "kernels/common/marches.hpp"
#include "kernels/common/plane_sums.hpp"
#include "kernels/euler/cpu_march.hpp"
#include "kernels/euler/drivers.hpp"
#include "kernels/euler/totals.hpp"

namespace spillway::euler {
namespace {

template <class Stage>
class CpuDriver final : public Kernels {
 public:
  explicit CpuDriver(const Setup& setup)
      : setup_(setup),
        band_(divide_up(setup.bounds.cells.y, divide_up(setup.bounds.cells.y, most_rows))) {
    marchers_.reserve(omp_get_max_threads());
    for (int i = 0; i < omp_get_max_threads(); ++i) marchers_.emplace_back(setup, band_);
  }

  void advance(const LevelTask& task) override {
    const Stage stage(setup_, task);
    const Extent cells = setup_.bounds.cells;
    const auto threads = static_cast<int>(std::clamp<Index>(
        cells.area() * task.planes.size() / least_cells_per_thread, 1, std::ssize(marchers_)));
    const Marches marches(divide_up(cells.y, band_), task.planes, threads, longest_march, 1);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int i = 0; i < marches.count(); ++i) {
      const March march = marches[i];
      const int y = march.tile * band_;
      marchers_[omp_get_thread_num()].march(stage, y, std::min(y + band_, cells.y), march.planes);
    }
  }

  void sum(const SumTask& task) override {
    sum_planes(GasCells<typename Stage::Scalar>(setup_, task), setup_.bounds.cells.area(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    return {std::to_string(setup_.bounds.cells.x) + " x " + std::to_string(band_)};
  }

 private:
  static constexpr int most_rows = 16, longest_march = 256;
  // Waking a thread for less work than this costs more than it saves.
  static constexpr Index least_cells_per_thread = 2048;

  Setup setup_;
  int band_;
  std::vector<CpuMarcher<Stage>> marchers_;
};

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Setup& setup) { return make_driver<CpuDriver>(setup); }

}  // namespace spillway::euler
