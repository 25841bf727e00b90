// The vector form of lanes.hpp.
#pragma once

#include "kernels/common/simd.hpp"

namespace spillway {

template <class Real>
struct VectorLanes {
  using Number = Vector<Real>;
  using Bits [[gnu::vector_size(vector_bytes)]] = std::make_unsigned_t<typename Number::Word>;
  static constexpr int lanes = Number::lanes;
  static constexpr bool is_inner = true;

  template <class T>
  SPILLWAY_HD static Number load(const T* from) {
    return Number::of(widened<typename Number::Native>(from));
  }
  template <class T>
  SPILLWAY_HD static Bits load_bits(const T* from) {
    return widened<Bits>(from);
  }
  SPILLWAY_HD static void store(Real* to, Number value) { value.store(to); }

  SPILLWAY_HD static Bits count_from(std::uint32_t first) {
    Bits offsets{};
    for (int i = 0; i < lanes; ++i) offsets[i] = i;
    return offsets + first;
  }
  SPILLWAY_HD static Number number_of(Bits whole) {
    using Ints [[gnu::vector_size(lanes * 4)]] = std::int32_t;
    return Number::of(
        __builtin_convertvector(__builtin_convertvector(whole, Ints), typename Number::Native));
  }
  SPILLWAY_HD static bool all(typename Number::Words holds) { return !Number::any(~holds); }

  SPILLWAY_HD static Bits as_bits(Number value) { return reinterpret_cast<Bits>(value.value); }
  SPILLWAY_HD static Number as_float(Bits bits) {
    return Number::of(reinterpret_cast<typename Number::Native>(bits));
  }

 private:
  template <class Wide, class T>
  SPILLWAY_HD static Wide widened(const T* from) {
#ifdef __AVX2__
    // GCC 12 would widen bytes one at a time.
    if constexpr (sizeof(T) == 1) {
      return reinterpret_cast<Wide>(lanes == 8 ? _mm256_cvtepu8_epi32(_mm_loadu_si64(from))
                                               : _mm256_cvtepu8_epi64(_mm_loadu_si32(from)));
    }
#endif
    using Narrow [[gnu::vector_size(lanes * sizeof(T))]] = T;
    Narrow narrow;
    std::memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, Wide);
  }
};

}  // namespace spillway
