// The GPU form of plane_sums.hpp: one warp does the work of the 32 lanes.
#pragma once

#include <cstring>

#include "kernels/common/launcher.hpp"
#include "kernels/common/plane_sums.hpp"

namespace spillway {

template <class Record, class Item>
__device__ void sum_in_warp(Index begin, Index end, const Item& item, Record* result) {
  const int lane = static_cast<int>(threadIdx.x) % sum_lanes;
  Record mine{};
#pragma unroll 4
  for (Index i = begin + lane; i < end; i += sum_lanes) mine.merge(item(i));
  for (int half = sum_lanes / 2; half > 0; half /= 2) {
    unsigned words[sizeof(Record) / sizeof(unsigned)];
    memcpy(words, &mine, sizeof words);
    for (unsigned& word : words) word = __shfl_down_sync(~0U, word, half);
    Record other;
    memcpy(&other, words, sizeof words);
    mine.merge(other);
  }
  if (lane == 0) *result = mine;
}

template <class Cells>
struct PlaneSumLaunch {
  Cells cells;
  Index area;
  PlaneRange planes;
  typename Cells::Record *partial, *records;
};

template <class Cells>
__global__ void sum_each_chunk(const __grid_constant__ PlaneSumLaunch<Cells> launch) {
  await_previous_kernel();
  const Index chunks = sum_chunks(launch.area);
  const Index warp = thread_index() / sum_lanes;
  if (warp >= chunks * launch.planes.size()) return;
  const Index begin = warp % chunks * sum_chunk_cells;
  const auto plane = launch.cells.plane(launch.planes.begin + static_cast<int>(warp / chunks));
  sum_in_warp(begin, min(launch.area, begin + sum_chunk_cells), plane, launch.partial + warp);
}

template <class Cells>
__global__ void sum_each_plane(const __grid_constant__ PlaneSumLaunch<Cells> launch) {
  await_previous_kernel();
  const Index chunks = sum_chunks(launch.area);
  const Index warp = thread_index() / sum_lanes;
  if (warp >= launch.planes.size()) return;
  const auto chunk = [&](Index i) { return launch.partial[i]; };
  sum_in_warp(warp * chunks, (warp + 1) * chunks, chunk, launch.records + warp);
}

template <class Cells>
class GpuPlaneSums {
 public:
  explicit GpuPlaneSums(Launcher& launcher)
      : chunks_(launcher, sum_each_chunk<Cells>, threads),
        planes_(launcher, sum_each_plane<Cells>, threads) {}

  void operator()(const Cells& cells, Index area, const SumTask& task) const {
    using Record = typename Cells::Record;
    const PlaneSumLaunch<Cells> launch{cells, area, task.planes,
                                       reinterpret_cast<Record*>(task.scratch),
                                       reinterpret_cast<Record*>(task.records)};
    const Index lanes_per_chunk = Index{sum_lanes} * task.planes.size();
    chunks_.launch_threads(lanes_per_chunk * sum_chunks(area), launch);
    planes_.launch_threads(lanes_per_chunk, launch);
  }

 private:
  static constexpr int threads = 128;
  GpuKernel<PlaneSumLaunch<Cells>> chunks_, planes_;
};

}  // namespace spillway
