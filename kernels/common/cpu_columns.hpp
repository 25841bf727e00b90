// Marches tiles on the CPU's threads.
#pragma once

#include <omp.h>

#include <vector>

#include "kernels/common/tile_columns.hpp"

namespace spillway {

// The size of the fewest equal parts of `total` that are no larger than `most`.
constexpr int even_share(int total, int most) { return divide_up(total, divide_up(total, most)); }

inline bool has_avx512() {
#ifdef SPILLWAY_AVX512
  return __builtin_cpu_supports("x86-64-v4");
#else
  return false;
#endif
}

// The CPU forms of a tile. The first is the wide one, if there is one.
inline std::vector<std::string> cpu_tiles(const Tiling& tiling, bool offers_wide) {
  if (offers_wide) return {tiling.name() + " with AVX-512", tiling.name()};
  return {tiling.name()};
}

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
