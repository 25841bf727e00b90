// The IEEE reciprocal and root, for the ranges that a flow gives them. On the GPU these are the
// compiler's own instructions without its test for tiny and huge values, so the bits are the same.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway::lbm {

// Of a density or a relaxation time.
template <class Real>
SPILLWAY_HD Real reciprocal(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    float rough = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(value));
    return fused(rough, fused(-value, rough, 1.0F), rough);
  }
#endif
  return Real(1.0F) / value;
}

// On the GPU, values below 2^-100 count as that. Add the result to something much larger.
template <class Real>
SPILLWAY_HD Real floored_root(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    const float square = fmaxf(value, 0x1p-100F);
    float inverse = 0;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(square));
    const float rough = square * inverse;
    return fused(fused(-rough, rough, square), inverse / 2, rough);
  }
#endif
  return square_root(value);
}

}  // namespace spillway::lbm
