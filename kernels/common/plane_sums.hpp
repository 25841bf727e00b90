// Sums over a plane in one fixed order, the same on the CPU and the GPU.
//
// A plane is cut into chunks. Within a chunk, lane i of 32 takes every 32nd item from item i on,
// and the lanes are then folded in halves. The chunks' results are summed in the same way.
//
// A `Cells` type has a `Record` with `merge`, and `plane(z)(cell)` gives one cell's record.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/common/kernels.hpp"

namespace spillway {

// The record of a single sum.
struct PlainSum {
  double value = 0;

  SPILLWAY_HD void merge(const PlainSum& other) { value += other.value; }
};

constexpr int sum_lanes = 32;
constexpr Index sum_chunk_cells = 2048;

SPILLWAY_HD constexpr Index sum_chunks(Index area) { return divide_up(area, sum_chunk_cells); }

template <class Record, class Item>
Record sum_in_lanes(Index begin, Index end, const Item& item) {
  std::array<Record, sum_lanes> lane{};
  for (Index i = begin; i < end; ++i) lane[(i - begin) % sum_lanes].merge(item(i));
  for (int half = sum_lanes / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lane[i].merge(lane[i + half]);
  }
  return lane[0];
}

#ifndef __CUDACC__
template <class Cells>
void sum_planes(const Cells& cells, Index area, const SumTask& task) {
  using Record = typename Cells::Record;
  auto* partial = reinterpret_cast<Record*>(task.scratch);
  const Index chunks = sum_chunks(area);
  const Index all_chunks = chunks * task.planes.size();
#pragma omp parallel for if (all_chunks > 8)
  for (Index i = 0; i < all_chunks; ++i) {
    const int z = task.planes.begin + static_cast<int>(i / chunks);
    const Index begin = i % chunks * sum_chunk_cells;
    const auto plane = cells.plane(z);
    partial[i] = sum_in_lanes<Record>(begin, std::min(area, begin + sum_chunk_cells), plane);
  }
  for (Index plane = 0; plane < task.planes.size(); ++plane) {
    reinterpret_cast<Record*>(task.records)[plane] = sum_in_lanes<Record>(
        plane * chunks, (plane + 1) * chunks, [&](Index i) { return partial[i]; });
  }
}
#endif

}  // namespace spillway
