// Marches tiles on the CPU's threads.
#pragma once

#include <omp.h>

#include "kernels/common/tile_columns.hpp"

namespace spillway {

// The size of the fewest equal parts of `total` that are no larger than `most`.
constexpr int even_share(int total, int most) { return divide_up(total, divide_up(total, most)); }

// Waking a thread for fewer than `least` cells costs more than it saves.
inline int threads_for(Extent cells, PlaneRange planes, Index least) {
  return static_cast<int>(
      std::clamp<Index>(cells.area() * planes.size() / least, 1, omp_get_max_threads()));
}

// Calls `work(column)` on that many threads.
template <class Work>
void for_tile_columns(Extent cells, const Tiling& tiling, PlaneRange planes, int threads,
                      const Work& work) {
  const TileColumns columns(cells, tiling, planes, threads);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int i = 0; i < columns.count(); ++i) work(columns[i]);
}

}  // namespace spillway
