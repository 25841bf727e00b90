#include "kernels/common/plane_sums.cuh"
#include "kernels/lbm/drivers.hpp"
#include "kernels/lbm/gpu_march.cuh"
#include "kernels/lbm/observables.hpp"

namespace spillway::lbm {
namespace {

// Neighbouring blocks share their rims through the L2 cache only while they keep in step.
constexpr int longest_march = 64;
constexpr int march_start_cost = 3;
constexpr int load_threads = 1024;

struct BoundaryLaunch {
  Step step;
  BoundaryCell* cells;
  Index count;
};

template <class Storage>
__global__ void update_boundary(const __grid_constant__ BoundaryLaunch launch) {
  await_previous_kernel();
  const Index i = thread_index();
  if (i < launch.count) update_boundary_cell<Storage>(launch.step, launch.cells[i]);
}

struct SampleLaunch {
  Step step;
  RingView averages;
  Index count;
  PlaneRange planes;
  unsigned blocks_per_plane;
};

template <class Storage>
__global__ void add_samples(const __grid_constant__ SampleLaunch launch) {
  await_previous_kernel();
  const int z = launch.planes.begin + static_cast<int>(blockIdx.x / launch.blocks_per_plane);
  const Index cell = blockIdx.x % launch.blocks_per_plane * blockDim.x + threadIdx.x;
  if (cell < launch.step.lattice.cells.area())
    add_sample<Storage>(launch.step, launch.averages, launch.count, z, cell);
}

// A block for each plane and part.
__global__ void __launch_bounds__(load_threads)
    sum_plane_loads(const __grid_constant__ LoadTask task) {
  __shared__ unsigned long long total[Load::size];
  await_previous_kernel();
  const int z = task.planes.begin + static_cast<int>(blockIdx.x) / task.parts;
  const int part = static_cast<int>(blockIdx.x) % task.parts;
  Index first = 0;
  for (Index stride = Index{1} << (63 - __clzll(task.count)); stride > 0; stride /= 2) {
    if (first + stride <= task.count && task.cells[first + stride - 1].z < z) first += stride;
  }
  Load mine;
  for (Index i = first + threadIdx.x; i < task.count && task.cells[i].z == z; i += load_threads) {
    if (task.cells[i].part == part) mine.merge(task.cells[i].load);
  }
  if (threadIdx.x < Load::size) total[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll
  for (int k = 0; k < Load::size; ++k) {
    Index value = mine.values[k];
    for (int half = 16; half > 0; half /= 2) value += __shfl_down_sync(~0U, value, half);
    if (threadIdx.x % 32 == 0 && value != 0)
      atomicAdd(&total[k], static_cast<unsigned long long>(value));
  }
  __syncthreads();
  if (threadIdx.x < Load::size)
    task.loads[blockIdx.x].values[threadIdx.x] = static_cast<Index>(total[threadIdx.x]);
}

template <class Storage>
class GpuKernels final : public FlowKernels {
 public:
  GpuKernels(const Lattice& lattice, Launcher& launcher)
      : lattice_(lattice),
        boundary_(launcher, update_boundary<Storage>, 64),
        samples_(launcher, add_samples<Storage>, sample_threads),
        loads_(launcher, sum_plane_loads, load_threads),
        sums_(launcher) {
    // The last tile of each list fits the 64 KiB of shared memory that sm_75 has.
    if constexpr (sizeof(typename Storage::Real) == 8) {
      offer<Tile<Storage, 32, 13>>(launcher);
      offer<Tile<Storage, 32, 5>>(launcher);
    } else {
      offer<Tile<Storage, 128, 5>>(launcher);
      offer<Tile<Storage, 64, 13>>(launcher);
      offer<Tile<Storage, 32, 13>>(launcher);
    }
  }

  void advance(const LevelTask& task) override {
    const Variant& variant = variants_[chosen_];
    const Step step(lattice_, task);
    const int along_x = divide_up(lattice_.cells.x, variant.width);
    const int tiles = along_x * divide_up(lattice_.cells.y, variant.height);
    const Marches marches(tiles, task.planes, variant.kernel.wave(), longest_march,
                          march_start_cost);
    variant.kernel.launch_blocks(marches.count(), {step, marches, along_x});
    boundary_.launch_threads(
        task.side.count, {step, reinterpret_cast<BoundaryCell*>(task.side.data), task.side.count});
    if (const Averaging& averaging = lattice_.averaging; averaging.is_due(task.step)) {
      const auto blocks = divide_up<Index>(lattice_.cells.area(), sample_threads);
      samples_.launch_blocks(blocks * task.planes.size(),
                             {step, task.rings[averaging.ring], averaging.samples_by(task.step),
                              task.planes, static_cast<unsigned>(blocks)});
    }
  }

  void sum(const SumTask& task) override {
    sums_(FlowCells<Storage>(lattice_, task), lattice_.cells.area(), task);
  }

  void sum_loads(const LoadTask& task) override {
    if (task.count > 0) loads_.launch_blocks(Index{task.parts} * task.planes.size(), task);
  }

  [[nodiscard]] std::vector<std::string> tiles() const override {
    std::vector<std::string> names;
    names.reserve(variants_.size());
    for (const Variant& v : variants_)
      names.push_back(std::to_string(v.width) + " x " + std::to_string(v.height));
    return names;
  }

  void use_tile(int index) override { chosen_ = index; }

 private:
  static constexpr int sample_threads = 256;

  struct Variant {
    int width, height;
    GpuKernel<MarchLaunch> kernel;
  };

  template <class Tile>
  void offer(Launcher& launcher) {
    const GpuKernel<MarchLaunch> kernel(launcher, march<Tile>, Tile::threads, Tile::shared_bytes);
    if (kernel.wave() > 0) variants_.push_back({Tile::width, Tile::height, kernel});
  }

  Lattice lattice_;
  std::vector<Variant> variants_;
  int chosen_ = 0;
  GpuKernel<BoundaryLaunch> boundary_;
  GpuKernel<SampleLaunch> samples_;
  GpuKernel<LoadTask> loads_;
  GpuPlaneSums<FlowCells<Storage>> sums_;
};

}  // namespace

std::unique_ptr<Kernels> gpu_kernels(const Lattice& lattice, Launcher& launcher) {
  return with_storage(lattice.precision, [&]<class Storage>(Storage) -> std::unique_ptr<Kernels> {
    return std::make_unique<GpuKernels<Storage>>(lattice, launcher);
  });
}

}  // namespace spillway::lbm
