#include <span>

#include "kernels/common/cpu_loops.hpp"
#include "kernels/lbm/boundary_cell.hpp"
#include "kernels/lbm/cpu_column.hpp"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/observables.hpp"

namespace spillway::lbm {
namespace {

constexpr int longest_column = 128;
constexpr int column_start_cost = 2;
constexpr Index least_cells_per_thread = 2048;

template <class Storage>
class CpuKernels final : public FlowKernels {
 public:
  CpuKernels(const Lattice& lattice, const TimedValues* timed)
      : lattice_(lattice),
        timed_(timed),
        tiling_{round_up(even_share(lattice.cells.x, CpuTile::max_width), CpuTile::width_unit),
                even_share(lattice.cells.y, CpuTile::max_height), longest_column,
                column_start_cost} {}

  void advance(const StageTask& task) override {
    Step step(lattice_, task);
    if (timed_ != nullptr) {
      timed_->set_force(task, step.lattice);
      timed_->renew_pushes(task, lattice_, CpuLoops::Items<RenewPushes>(nullptr));
    }
    const Extent cells = lattice_.cells;
    const int threads = threads_for(cells, task.planes, least_cells_per_thread);
    for_tile_columns(cells, tiling_, task.planes, threads, [&](const TileColumn& m) {
      march_tile(step,
                 {m.x, m.y, std::min(tiling_.width, cells.x - m.x),
                  std::min(tiling_.height, cells.y - m.y)},
                 m.planes);
    });
    if (lattice_.has_wall_model) {
      update_boundary(step, task.step, task.items.as<ModelledCell>(), threads);
    } else {
      update_boundary(step, task.step, task.items.as<BoundaryCell>(), threads);
    }

    const Averaging& averaging = lattice_.averaging;
    const bool extrapolates = extrapolation().is_due(task.step),
               samples = averaging.is_due(task.step);
    if (!extrapolates && !samples) return;
#pragma omp parallel for num_threads(threads) collapse(2)
    for (int z = task.planes.begin; z < task.planes.end; ++z) {
      for (Index cell = 0; cell < cells.area(); ++cell) {
        if (extrapolates)
          extrapolate_cell<typename Storage::Real>(step, task.rings[earlier_ring],
                                                   extrapolation().gain, z, cell);
        if (samples)
          add_sample<Storage>(step, task.rings[averages_ring], averaging.samples_by(task.step), z,
                              cell);
      }
    }
  }

  void sum(const SumTask& task) override {
    sum_planes(FlowCells<Storage>(lattice_, task), lattice_.cells.area(), task);
  }

  void sum_loads(const LoadTask& task) override {
    for (Index i = 0; i < task.cells.size(); ++i) {
      const BoundaryCell& cell = task.cells[i];
      if (cell.part >= 0)
        task.loads[Index{cell.z - task.planes.begin} * task.parts + cell.part].merge(
            load_of(task.cells, i));
    }
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    return cpu_tiles(tiling_, offers_wide());
  }

  void use_tile(int index) override { is_wide_ = offers_wide() && index == 0; }

 private:
  template <class Entry>
  void update_boundary(const Step& step, Index number, std::span<Entry> cells, int threads) const {
    const Feedback now = feedback(lattice_, number);
    const auto update = with_face_work(lattice_, []<FaceWork Work>(Chosen<Work>) {
      return &update_boundary_cell<Storage, Work, Entry>;
    });
#pragma omp parallel for num_threads(threads) if (!cells.empty())
    for (Index i = 0; i < std::ssize(cells); ++i) update(step, now, cells[i]);
  }

  static bool offers_wide() { return std::is_same_v<Storage, Plain<float>> && has_avx512(); }

  void march_tile(const Step& step, CpuTile tile, PlaneRange planes) const {
#ifdef SPILLWAY_AVX512
    if (is_wide_) return march_with_avx512(step, tile, planes);
#endif
    thread_local const auto marcher = std::make_unique<CpuMarcher<Storage>>();
    marcher->march(step, tile, planes);
  }

  Lattice lattice_;
  const TimedValues* timed_;
  Tiling tiling_;
  bool is_wide_ = offers_wide();
};

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Lattice& lattice, const TimedValues* timed) {
  if (lattice.pore_slots > 0) return cpu_pore_kernels(lattice);
  return with_storage(lattice.precision, [&]<class Storage>(Storage) -> std::unique_ptr<Kernels> {
    return std::make_unique<CpuKernels<Storage>>(lattice, timed);
  });
}

}  // namespace spillway::lbm
