// The CPU's vector of floats, with the arithmetic of a scalar.
#pragma once

#include <cstring>

#ifdef __FMA__
#include <immintrin.h>
#endif

#include "kernels/common/hd.hpp"

namespace spillway {

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif

using Words = std::int32_t __attribute__((vector_size(lanes * 4)));

struct Floats {
  using Native = float __attribute__((vector_size(lanes * 4)));
  Native value;

  Floats() = default;
  // Implicit, so that physics can mix constants with vectors.
  SPILLWAY_HD Floats(float scalar) : value(scalar - Native{}) {}
  SPILLWAY_HD explicit Floats(Native native) : value(native) {}

  SPILLWAY_HD static Floats load(const float* from) {
    Native native;
    std::memcpy(&native, from, sizeof native);
    return Floats(native);
  }
  SPILLWAY_HD void store(float* to) const { std::memcpy(to, &value, sizeof value); }

  SPILLWAY_HD friend Floats operator+(Floats a, Floats b) { return Floats(a.value + b.value); }
  SPILLWAY_HD friend Floats operator-(Floats a, Floats b) { return Floats(a.value - b.value); }
  SPILLWAY_HD friend Floats operator*(Floats a, Floats b) { return Floats(a.value * b.value); }
  SPILLWAY_HD friend Floats operator/(Floats a, Floats b) { return Floats(a.value / b.value); }
  SPILLWAY_HD friend Floats operator-(Floats a) { return Floats(-a.value); }
  SPILLWAY_HD friend Words operator<(Floats a, Floats b) { return a.value < b.value; }

  SPILLWAY_HD friend Floats fused(Floats a, Floats b, Floats c) {
#if defined(__AVX512F__)
    return Floats(_mm512_fmadd_ps(a.value, b.value, c.value));
#elif defined(__FMA__)
    return Floats(_mm256_fmadd_ps(a.value, b.value, c.value));
#else
    for (int i = 0; i < lanes; ++i) c.value[i] = ::fmaf(a.value[i], b.value[i], c.value[i]);
    return c;
#endif
  }
};

// `chosen` is the result of a comparison: all ones or all zeros in each lane.
SPILLWAY_HD Floats select(Words chosen, Floats yes, Floats no) {
  return Floats(chosen ? yes.value : no.value);
}

SPILLWAY_HD bool any(Words words) {
#if defined(__FMA__) && !defined(__AVX512F__)
  const auto bits = reinterpret_cast<__m256i>(words);
  return _mm256_testz_si256(bits, bits) == 0;
#else
  std::int32_t seen = 0;
  for (int i = 0; i < lanes; ++i) seen |= words[i];
  return seen != 0;
#endif
}

SPILLWAY_HD Words load_words(const std::int32_t* from) {
  Words words;
  std::memcpy(&words, from, sizeof words);
  return words;
}

}  // namespace spillway
