// The IEEE reciprocal and root of ordinary numbers. In FP32 on the GPU these are the compiler's own
// instructions without its branch for tiny and huge values, so the bits are the same.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway {

#ifdef __CUDA_ARCH__
__device__ __forceinline__ float nearly_reciprocal(float value) {
  float rough = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(value));
  return rough;
}
#endif

// In FP32, the magnitude must be at least 2^-126 and below 2^126.
template <class Real>
SPILLWAY_HD Real reciprocal(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    const float rough = nearly_reciprocal(value);
    return fused(rough, fused(-value, rough, 1.0F), rough);
  }
#endif
  return Real(1.0F) / value;
}

// The same, but the value may also be infinite.
template <class Real>
SPILLWAY_HD Real reciprocal_or_zero(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    const float rough = nearly_reciprocal(value);
    return fused(rough, fminf(fused(-value, rough, 1.0F), 1.0F), rough);
  }
#endif
  return Real(1.0F) / value;
}

// The same for any value: one beyond that range gives NaN on every back end.
template <class Real>
SPILLWAY_HD Real checked_reciprocal(Real value) {
  if constexpr (sizeof(ScalarOf<Real>) == 8) {
    return Real(1.0F) / value;
  } else {
    auto is_ordinary = magnitude(value) < Real(0x1p126F);
#ifndef __CUDA_ARCH__  // There, a tiny value gives NaN by itself.
    is_ordinary = is_ordinary && Real(0x1.fffffcp-127F) < magnitude(value);
#endif
    return choose(is_ordinary, reciprocal(value), Real(NAN));
  }
}

// In FP32, the value must be finite and at least 2^-100.
template <class Real>
SPILLWAY_HD Real ordinary_root(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    float inverse = 0;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    const float rough = value * inverse;
    return fused(fused(-rough, rough, value), inverse / 2, rough);
  }
#endif
  return square_root(value);
}

// On the GPU, values below 2^-100 count as that. Add the result to something much larger.
template <class Real>
SPILLWAY_HD Real floored_root(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) value = fmaxf(value, 0x1p-100F);
#endif
  return ordinary_root(value);
}

// For any value: in FP32, one that is not ordinary gives NaN on every back end.
template <class Real>
SPILLWAY_HD Real checked_root(Real value) {
  if constexpr (sizeof(ScalarOf<Real>) == 8) {
    return square_root(value);
  } else {
    auto is_ordinary = Real(0x1p-100F) < value;
#ifndef __CUDA_ARCH__  // There, infinity gives NaN by itself.
    is_ordinary = is_ordinary && value < Real(INFINITY);
#endif
    return choose(is_ordinary, ordinary_root(value), Real(NAN));
  }
}

}  // namespace spillway
