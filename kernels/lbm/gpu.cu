#include "kernels/common/column_kernels.hpp"
#include "kernels/common/gpu_loops.cuh"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/gpu_fused.cuh"
#include "kernels/lbm/gpu_loads.cuh"
#include "kernels/lbm/gpu_planes.cuh"
#include "kernels/lbm/observables.hpp"

namespace spillway::lbm {
namespace {

constexpr int longest_column = 64;
constexpr int column_start_cost = 3;
constexpr int widest_in_step = 768;  // Cells along x; see `Rows`.

template <class Entry>
struct BoundaryLaunch {
  Step step;
  Feedback feedback;
  Entry* cells;
  Index count;
};

template <class Storage, FaceWork Work, class Entry>
__global__ void update_boundary(const __grid_constant__ BoundaryLaunch<Entry> launch) {
  await_previous_kernel();
  const Index i = thread_index();
  if (i < launch.count)
    update_boundary_cell<Storage, Work>(launch.step, launch.feedback, launch.cells[i]);
}

template <class Storage, class Entry>
auto boundary_kernel(const Lattice& lattice) {
  return with_face_work(
      lattice, []<FaceWork Work>(Chosen<Work>) { return &update_boundary<Storage, Work, Entry>; });
}

// Work on each cell of a step's result.
struct CellLaunch {
  Step step;
  PlaneRange planes;
  unsigned blocks_per_plane;
  RingView ring;  // The averages, or the earlier densities.
  Index sample = 0;
  float gain = 0;
};

template <class Storage>
__global__ void add_samples(const __grid_constant__ CellLaunch launch) {
  await_previous_kernel();
  const auto [z, cell] = plane_thread(launch.planes, launch.blocks_per_plane);
  if (cell < launch.step.lattice.cells.area())
    add_sample<Storage>(launch.step, launch.ring, launch.sample, z, cell);
}

template <class Real>
__global__ void extrapolate_cells(const __grid_constant__ CellLaunch launch) {
  await_previous_kernel();
  const auto [z, cell] = plane_thread(launch.planes, launch.blocks_per_plane);
  if (cell < launch.step.lattice.cells.area())
    extrapolate_cell<Real>(launch.step, launch.ring, launch.gain, z, cell);
}

template <class Storage>
class GpuKernels final : public FlowKernels {
 public:
  GpuKernels(const Lattice& lattice, const TimedValues* timed, Launcher& launcher)
      : lattice_(lattice),
        timed_(timed),
        renewals_(&launcher),
        boundary_(launcher, boundary_kernel<Storage, BoundaryCell>(lattice), 64),
        modelled_(launcher, boundary_kernel<Storage, ModelledCell>(lattice), 64),
        samples_(launcher, add_samples<Storage>, sample_threads),
        extrapolations_(launcher, extrapolate_cells<typename Storage::Real>, sample_threads),
        loads_(launcher),
        sums_(launcher) {
    // The last tile of each list fits the 64 KiB of shared memory that sm_75 has.
    if constexpr (sizeof(typename Storage::Real) == 8) {
      offer<Tile<Storage, 32, 5, 1, 2>>(launcher);
    } else if constexpr (std::is_same_v<Storage, Fixed16>) {
      offer<Tile<Storage, 64, 16, 2, 1>>(launcher);
      offer<Tile<Storage, 64, 16, 2, 1, Rows::ragged>>(launcher);
      offer<Tile<Storage, 32, 13, 1, 2>>(launcher);
    } else {
      if (lattice.cells.x > widest_in_step) {
        offer<Tile<Storage, 128, 5, 1, 1, Rows::wide>>(launcher);
      } else {
        offer<Tile<Storage, 128, 5, 1, 1>>(launcher);
      }
      offer<Tile<Storage, 64, 13, 1, 1>>(launcher);
      offer<Tile<Storage, 32, 13, 1, 2>>(launcher);
      if (can_fuse_steps(lattice, timed)) offer_fused(launcher);
    }
  }

  void advance(const StageTask& task) override {
    Step step(lattice_, task);
    if (task.steps > 1) {
      return fused_.launch(0, lattice_.cells, task.planes, [&](const TileColumns& columns, int) {
        return ColumnLaunch{step, columns, static_cast<int>(lattice_.cells.area())};
      });
    }
    if (timed_ != nullptr) {
      timed_->set_force(task, step.lattice);
      timed_->renew_pushes(task, lattice_, renewals_);
    }
    bulk_.launch(chosen_, lattice_.cells, task.planes, [&](const TileColumns& columns, int unit) {
      return ColumnLaunch{step, columns, static_cast<int>(lattice_.cells.area() / unit)};
    });
    const auto update = [&](const auto& kernel, auto cells) {
      kernel.launch_threads(std::ssize(cells),
                            {step, feedback(lattice_, task.step), cells.data(), std::ssize(cells)});
    };
    if (lattice_.has_wall_model) {
      update(modelled_, task.items.as<ModelledCell>());
    } else {
      update(boundary_, task.items.as<BoundaryCell>());
    }
    const auto blocks =
        static_cast<unsigned>(divide_up<Index>(lattice_.cells.area(), sample_threads));
    const Index all = Index{blocks} * task.planes.size();
    if (extrapolation().is_due(task.step))
      extrapolations_.launch_blocks(
          all, {step, task.planes, blocks, task.rings[earlier_ring], 0, extrapolation().gain});
    if (const Averaging& averaging = lattice_.averaging; averaging.is_due(task.step)) {
      samples_.launch_blocks(all, {step, task.planes, blocks, task.rings[averages_ring],
                                   averaging.samples_by(task.step)});
    }
  }

  [[nodiscard]] int fused_steps() const override {
    return fused_.size() > 0 ? lbm::fused_steps : 1;
  }

  void sum(const SumTask& task) override {
    sums_(FlowCells<Storage>(lattice_, task), lattice_.cells.area(), task);
  }

  void sum_loads(const LoadTask& task) override { loads_(task); }

  [[nodiscard]] std::vector<std::string> tiles() const override { return bulk_.names(); }

  void use_tile(int index) override { chosen_ = index; }

 private:
  static constexpr int sample_threads = 256;

  template <class Tile>
  void offer(Launcher& launcher) {
    if (!Tile::suits(lattice_.cells.x)) return;
    bulk_.offer({launcher, march<Tile>, Tile::threads, Exchange<Tile>::shared_bytes},
                {Tile::width, Tile::height, longest_column, column_start_cost}, Tile::unit_cells);
  }

  void offer_fused(Launcher& launcher) {
    using Tile = FusedTile;
    const auto kernel = lattice_.fluid32.eddy > 0 ? march_twice<true> : march_twice<false>;
    fused_.offer({launcher, kernel, Tile::threads, Exchange<Tile>::shared_bytes},
                 {Tile::width, Tile::height, longest_fused_column, column_start_cost + 2});
  }

  Lattice lattice_;
  const TimedValues* timed_;
  GpuLoops::Items<RenewPushes> renewals_;
  ColumnKernels<ColumnLaunch> bulk_, fused_;
  int chosen_ = 0;
  GpuKernel<BoundaryLaunch<BoundaryCell>> boundary_;
  GpuKernel<BoundaryLaunch<ModelledCell>> modelled_;
  GpuKernel<CellLaunch> samples_, extrapolations_;
  GpuLoadSums loads_;
  GpuPlaneSums<FlowCells<Storage>> sums_;
};

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Lattice& lattice, const TimedValues* timed,
                                     Launcher& launcher) {
  if (lattice.pore_slots > 0) return gpu_pore_kernels(lattice, launcher);
  return with_storage(lattice.precision, [&]<class Storage>(Storage) -> std::unique_ptr<Kernels> {
    return std::make_unique<GpuKernels<Storage>>(lattice, timed, launcher);
  });
}

}  // namespace spillway::lbm
