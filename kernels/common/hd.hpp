// What lets one line of physics compile for the GPU, for a CPU scalar and for a CPU vector.
#pragma once

#include <cmath>
#include <cstdint>

// The second is for functions that are too long to copy into each caller.
#ifdef __CUDACC__
#define SPILLWAY_HD __host__ __device__ __forceinline__
#define SPILLWAY_CALLED __host__ __device__ __noinline__
#else
#define SPILLWAY_CALLED __attribute__((noinline))
#define SPILLWAY_HD inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SPILLWAY_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SPILLWAY_UNROLL
#else
#define SPILLWAY_UNROLL _Pragma("GCC unroll 32")
#endif

namespace spillway {

using Index = std::int64_t;

// a * b + c, rounded once. The build forbids implicit contraction, so that the compiler cannot
// round one loop differently from another; every fused operation is written out with this.
SPILLWAY_HD float fused(float a, float b, float c) { return ::fmaf(a, b, c); }

SPILLWAY_HD double fused(double a, double b, double c) { return ::fma(a, b, c); }

SPILLWAY_HD float square_root(float a) { return ::sqrtf(a); }
SPILLWAY_HD double square_root(double a) { return ::sqrt(a); }

SPILLWAY_HD float magnitude(float a) { return ::fabsf(a); }
SPILLWAY_HD double magnitude(double a) { return ::fabs(a); }

// A branch that vectors can take too, lane by lane.
SPILLWAY_HD float choose(bool chosen, float yes, float no) { return chosen ? yes : no; }
SPILLWAY_HD double choose(bool chosen, double yes, double no) { return chosen ? yes : no; }

// The type of one lane of `Real`.
template <class Real>
struct LaneOf {
  using Type = Real;
};
template <class Real>
using ScalarOf = typename LaneOf<Real>::Type;

// i modulo n, never negative.
template <class Int>
SPILLWAY_HD constexpr Int wrap(Int i, Int n) {
  const Int rest = i % n;
  return rest < 0 ? rest + n : rest;
}

template <class Int>
SPILLWAY_HD constexpr Int divide_up(Int a, Int b) {
  return (a + b - 1) / b;
}

template <class Int>
SPILLWAY_HD constexpr Int round_up(Int a, Int multiple) {
  return divide_up(a, multiple) * multiple;
}

}  // namespace spillway
