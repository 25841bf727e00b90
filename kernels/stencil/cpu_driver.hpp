// Runs a stencil on the CPU's threads.
#pragma once

#include "kernels/common/cpu_columns.hpp"
#include "kernels/common/plane_sums.hpp"
#include "kernels/stencil/cpu_column.hpp"
#include "kernels/stencil/setup.hpp"
#include "kernels/stencil/totals.hpp"

namespace spillway::stencil {

template <class Stencil, class Cells = BoxCells<typename Stencil::Real>>
class CpuDriver final : public Kernels {
 public:
  CpuDriver(const Stencil& stencil, Setup setup)
      : stencil_(stencil),
        setup_(std::move(setup)),
        bands_{setup_.bounds.cells.x, rows_per_band(setup_.bounds.cells), longest_column,
               Stencil::radius},
        marchers_(omp_get_max_threads(), {stencil, setup_.bounds}) {}

  void advance(const StageTask& task) override {
    const Step step(stencil_, setup_.bounds, task);
    const Extent cells = setup_.bounds.cells;
    const int threads = threads_for(cells, task.planes, least_cells_per_thread);
    for_tile_columns(cells, bands_, task.planes, threads, [&](const TileColumn& band) {
      marchers_.at(omp_get_thread_num())
          .march(step, band.y, std::min(band.y + bands_.height, cells.y), band.planes, is_wide_);
    });
    for_injections(setup_.signals, setup_.bounds.cells, task, [](const InjectionTask& group) {
#pragma omp parallel for if (group.count > least_cells_per_thread)
      for (Index i = 0; i < group.count; ++i) group.apply<Stencil>(i);
    });
  }

  void sum(const SumTask& task) override {
    const Box& box = setup_.monitored;
    sum_planes(Cells(task, setup_.bounds.cells, box), box.extent().area(), within(box, task));
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    return cpu_tiles(bands_, has_avx512());
  }

  void use_tile(int index) override { is_wide_ = has_avx512() && index == 0; }

 private:
  using Real = typename Stencil::Real;

  static constexpr int longest_column = 256;
  static constexpr Index least_cells_per_thread = 8192;
  // Half of a usual second-level cache.
  static constexpr Index band_bytes = 256 << 10;

  static int rows_per_band(Extent cells) {
    constexpr Index planes = Stencil::around * (2 * Stencil::radius + 1) + Stencil::own + 1;
    const auto fitting = static_cast<int>(band_bytes / (planes * cells.x * sizeof(Real)));
    return even_share(cells.y, std::max(fitting, 4 * Stencil::radius));
  }

  Stencil stencil_;
  Setup setup_;
  Tiling bands_;
  bool is_wide_ = false;
  std::vector<CpuMarcher<Stencil>> marchers_;
};

template <class Stencil>
std::unique_ptr<Kernels> drive_on_cpu(const Stencil& stencil, const Setup& setup) {
  return std::make_unique<CpuDriver<Stencil>>(stencil, setup);
}

}  // namespace spillway::stencil
