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
  using Unaligned [[gnu::aligned(4)]] = Native;
  Native value;

  Floats() = default;
  // Implicit, so that physics can mix constants with vectors.
  SPILLWAY_HD Floats(float scalar) : value(scalar - Native{}) {}
  SPILLWAY_HD explicit Floats(Native native) : value(native) {}

  SPILLWAY_HD static Floats load(const float* from) {
    return Floats(*reinterpret_cast<const Unaligned*>(from));
  }
  SPILLWAY_HD void store(float* to) const { *reinterpret_cast<Unaligned*>(to) = value; }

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

// A copy that does not first read the lines that it fills, which saves a third of a stencil's
// memory traffic. Other threads may see the values only after `finish_writes_past_cache`.
SPILLWAY_HD void write_past_cache(const float* from, int count, float* to) {
  int i = 0;
#ifdef __FMA__
  constexpr int line = 16;
  for (; i < count && reinterpret_cast<std::uintptr_t>(to + i) % (line * sizeof(float)) != 0; ++i) {
    to[i] = from[i];
  }
  for (; i + line <= count; i += line) {
    _mm256_stream_ps(to + i, _mm256_loadu_ps(from + i));
    _mm256_stream_ps(to + i + line / 2, _mm256_loadu_ps(from + i + line / 2));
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
