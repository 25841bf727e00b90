// The one file that is compiled for AVX-512. Everything is inlined into its function, since the
// linker might otherwise hand a copy of some shared helper to processors that cannot run it.
#ifdef SPILLWAY_AVX512
#include <memory>

#include "kernels/lbm/cpu_column.hpp"

namespace spillway::lbm {

[[gnu::flatten]] void march_with_avx512(const Step& step, CpuTile tile, PlaneRange planes) {
  thread_local const auto marcher = std::make_unique<CpuMarcher<Plain<float>, 64>>();
  marcher->march(step, tile, planes);
}

}  // namespace spillway::lbm
#endif
