// The GPU form of cpu_loops.hpp, which says what each loop asks of its work.
#pragma once

#include "kernels/common/lanes.hpp"
#include "kernels/common/plane_sums.cuh"

namespace spillway {

template <class Work>
struct RowLaunch {
  Work work;
  Extent cells;
  PlaneRange planes;
  FaultLog fault;
};

// A warp takes a row, so the addresses of its neighbours are found once for many cells.
template <class Work>
__global__ void update_each_row(const __grid_constant__ RowLaunch<Work> launch) {
  await_previous_kernel();
  const Extent n = launch.cells;
  const Index warp = thread_index() / sum_lanes;
  if (warp >= Index{n.y} * launch.planes.size()) return;
  const auto y = static_cast<int>(warp % n.y);
  const int z = launch.planes.begin + static_cast<int>(warp / n.y);
  const auto row = launch.work.row(y, z);
  for (int x = static_cast<int>(threadIdx.x) % sum_lanes; x < n.x; x += sum_lanes) {
    bool is_sound = true;
    if constexpr (IsStencil<Work>) {
      is_sound = row.template update<OneLane<typename Work::Scalar>>(x);
    } else {
      is_sound = row.update(x);
    }
    if (!is_sound) launch.fault.report(n, z, Index{y} * n.x + x);
  }
}

template <class Work>
struct CountedLaunch {
  Work work;
  Index count;
};

template <class Work>
__global__ void take_each_item(const __grid_constant__ CountedLaunch<Work> launch) {
  await_previous_kernel();
  if (thread_index() < launch.count) launch.work(thread_index());
}

template <class Work>
__global__ void sum_each_line(const __grid_constant__ CountedLaunch<Work> launch) {
  await_previous_kernel();
  const Index warp = thread_index() / sum_lanes;
  if (warp >= launch.count) return;
  const auto line = launch.work.line(warp);
  sum_in_warp(line.begin, line.end, line, line.result);
}

struct GpuLoops {
  static constexpr int threads = 128;

  template <class Work>
  class Rows {
   public:
    explicit Rows(Launcher* launcher) : kernel_(*launcher, update_each_row<Work>, threads) {}

    void operator()(const Work& work, Extent cells, PlaneRange planes, FaultLog fault) const {
      kernel_.launch_threads(Index{sum_lanes} * cells.y * planes.size(),
                             {work, cells, planes, fault});
    }

   private:
    GpuKernel<RowLaunch<Work>> kernel_;
  };

  template <class Work>
  class Items {
   public:
    explicit Items(Launcher* launcher) : kernel_(*launcher, take_each_item<Work>, threads) {}

    void operator()(const Work& work, Index count) const {
      kernel_.launch_threads(count, {work, count});
    }

   private:
    GpuKernel<CountedLaunch<Work>> kernel_;
  };

  template <class Work>
  class Lines {
   public:
    explicit Lines(Launcher* launcher) : kernel_(*launcher, sum_each_line<Work>, threads) {}

    void operator()(const Work& work, Index count) const {
      kernel_.launch_threads(count * sum_lanes, {work, count});
    }

   private:
    GpuKernel<CountedLaunch<Work>> kernel_;
  };

  template <class Cells>
  struct PlaneSums : GpuPlaneSums<Cells> {
    explicit PlaneSums(Launcher* launcher) : GpuPlaneSums<Cells>(*launcher) {}
  };
};

}  // namespace spillway
