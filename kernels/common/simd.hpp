// The CPU's vectors, with the arithmetic of a scalar.
#pragma once

#include <cstring>
#include <type_traits>

#ifdef __FMA__
#include <immintrin.h>
#endif

#include "kernels/common/hd.hpp"

namespace spillway {

#ifdef __FMA__
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

// 64 bytes are for floats, and need a file that is compiled for AVX-512.
template <class Scalar, int Bytes = vector_bytes>
struct Vector {
  static constexpr int lanes = Bytes / sizeof(Scalar);
  // An integer for each lane. Comparisons give all ones or all zeros.
  using Word = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;
  using Words [[gnu::vector_size(Bytes)]] = Word;
  using Native [[gnu::vector_size(Bytes)]] = Scalar;
  using Unaligned [[gnu::vector_size(Bytes), gnu::aligned(sizeof(Scalar))]] = Scalar;

  Native value;

  Vector() = default;
  // Implicit, so that physics can mix constants with vectors.
  SPILLWAY_HD Vector(Scalar scalar) : value(scalar - Native{}) {}
  SPILLWAY_HD static Vector of(Native native) {
    Vector vector;
    vector.value = native;
    return vector;
  }

  SPILLWAY_HD static Vector load(const Scalar* from) {
    return of(*reinterpret_cast<const Unaligned*>(from));
  }
  SPILLWAY_HD void store(Scalar* to) const { *reinterpret_cast<Unaligned*>(to) = value; }

  // To an aligned place, as `write_past_cache` does. Vectors that share a line must follow at once.
  SPILLWAY_HD void store_past_cache(Scalar* to) const {
#ifdef __FMA__
    if constexpr (Bytes == 64) {
      _mm512_stream_si512(reinterpret_cast<__m512i*>(to), reinterpret_cast<__m512i>(value));
    } else {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to), reinterpret_cast<__m256i>(value));
    }
#else
    store(to);
#endif
  }

  SPILLWAY_HD static Words load_words(const Word* from) {
    Words words;
    std::memcpy(&words, from, sizeof words);
    return words;
  }

  SPILLWAY_HD static Vector select(Words chosen, Vector yes, Vector no) {
    return of(chosen ? yes.value : no.value);
  }

  SPILLWAY_HD static bool any(Words words) {
#ifdef __FMA__
    if constexpr (Bytes == 64) {
      return _mm512_test_epi32_mask(reinterpret_cast<__m512i>(words),
                                    reinterpret_cast<__m512i>(words)) != 0;
    } else {
      return _mm256_testz_si256(reinterpret_cast<__m256i>(words),
                                reinterpret_cast<__m256i>(words)) == 0;
    }
#else
    Word seen = 0;
    for (int i = 0; i < lanes; ++i) seen |= words[i];
    return seen != 0;
#endif
  }

  SPILLWAY_HD friend Vector operator+(Vector a, Vector b) { return of(a.value + b.value); }
  SPILLWAY_HD friend Vector operator-(Vector a, Vector b) { return of(a.value - b.value); }
  SPILLWAY_HD friend Vector operator*(Vector a, Vector b) { return of(a.value * b.value); }
  SPILLWAY_HD friend Vector operator/(Vector a, Vector b) { return of(a.value / b.value); }
  SPILLWAY_HD friend Vector operator-(Vector a) { return of(-a.value); }
  SPILLWAY_HD friend Words operator<(Vector a, Vector b) { return a.value < b.value; }

  SPILLWAY_HD friend Vector choose(Words chosen, Vector yes, Vector no) {
    return select(chosen, yes, no);
  }

  SPILLWAY_HD friend Vector magnitude(Vector a) {
    const auto sign = reinterpret_cast<Words>(-Native{});
    return of(reinterpret_cast<Native>(reinterpret_cast<Words>(a.value) & ~sign));
  }

  SPILLWAY_HD friend Vector fused(Vector a, Vector b, Vector c) {
#ifdef __FMA__
    if constexpr (lanes == 16) {
      return of(_mm512_fmadd_ps(a.value, b.value, c.value));
    } else if constexpr (lanes == 8) {
      return of(_mm256_fmadd_ps(a.value, b.value, c.value));
    } else {
      return of(_mm256_fmadd_pd(a.value, b.value, c.value));
    }
#else
    for (int i = 0; i < lanes; ++i) c.value[i] = std::fma(a.value[i], b.value[i], c.value[i]);
    return c;
#endif
  }

  SPILLWAY_HD friend Vector square_root(Vector a) {
#ifdef __FMA__
    if constexpr (lanes == 16) {
      return of(_mm512_maskz_sqrt_ps(0xFFFF, a.value));
    } else if constexpr (lanes == 8) {
      return of(_mm256_sqrt_ps(a.value));
    } else {
      return of(_mm256_sqrt_pd(a.value));
    }
#else
    for (int i = 0; i < lanes; ++i) a.value[i] = std::sqrt(a.value[i]);
    return a;
#endif
  }
};

template <class Scalar, int Bytes>
struct LaneOf<Vector<Scalar, Bytes>> {
  using Type = Scalar;
};

// A copy that does not first read the lines that it fills, which saves a third of a stencil's
// memory traffic. Other threads may see the values only after `finish_writes_past_cache`.
template <class Scalar>
SPILLWAY_HD void write_past_cache(const Scalar* from, int count, Scalar* to) {
  int i = 0;
#ifdef __FMA__
  constexpr int line = 64 / sizeof(Scalar);
  for (; i < count && reinterpret_cast<std::uintptr_t>(to + i) % 64 != 0; ++i) {
    to[i] = from[i];
  }
  for (; i + line <= count; i += line) {
    const auto* halves = reinterpret_cast<const __m256i*>(from + i);
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i), _mm256_loadu_si256(halves));
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i) + 1, _mm256_loadu_si256(halves + 1));
  }
#endif
  for (; i < count; ++i) to[i] = from[i];
}

SPILLWAY_HD void finish_writes_past_cache() {
#ifdef __FMA__
  _mm_sfence();
#endif
}

}  // namespace spillway
