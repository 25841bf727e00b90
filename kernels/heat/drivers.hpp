// The heat solver's two drivers. They run the same arithmetic in the same order.
#pragma once

#include "kernels/heat/face_sums.hpp"
#include "kernels/heat/stencil.hpp"
#include "kernels/stencil/setup.hpp"

namespace spillway::heat {

std::unique_ptr<Kernels> cpu_kernels(const Medium& medium, const stencil::Setup& setup);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher);

// Sums so many lines of a face. It may return before the work is done.
using FaceSummer = std::function<void(const FaceLines&, Index count)>;
FaceSummer cpu_face_summer();
FaceSummer gpu_face_summer(Launcher& launcher);

// For the GPU, or for the CPU if `launcher` is null.
inline FaceSummer face_summer([[maybe_unused]] Launcher* launcher) {
#ifdef SPILLWAY_CUDA
  if (launcher != nullptr) return gpu_face_summer(*launcher);
#endif
  return cpu_face_summer();
}

constexpr int fused_tile_width = 120;

// Whether the GPU can take `fused_steps` at once.
inline bool can_fuse_steps(const Medium& medium, const stencil::Setup& setup) {
  const int width = setup.bounds.cells.x;
  return !setup.fp64 && !medium.has_heating && medium.has_even_faces &&
         (width % 4 == 0 || width > fused_tile_width + 4);
}

// Returns `use(stencil)`.
template <class Use>
std::unique_ptr<Kernels> with_stencil(const Medium& medium, bool fp64, const Use& use) {
  return stencil::with_real(fp64, [&](auto zero) {
    using Real = decltype(zero);
    if (medium.has_resistance) {
      return medium.has_heating ? use(Stencil<Real, true, true>(medium))
                                : use(Stencil<Real, true, false>(medium));
    }
    return medium.has_heating ? use(Stencil<Real, false, true>(medium))
                              : use(Stencil<Real, false, false>(medium));
  });
}

}  // namespace spillway::heat
