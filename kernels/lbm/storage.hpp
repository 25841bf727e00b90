// How a cell's ten moments are stored. All kernels are written once, over these.
#pragma once

#include <bit>

#include "kernels/lbm/collision.hpp"

namespace spillway::lbm {

enum class Precision : std::uint8_t { fp32, fp64, fixed16 };

// What one count of a 16-bit value stands for. It is a power of two, so scaling is exact.
class Quantum {
 public:
  static constexpr float counts = 32768;  // On each side of zero.

  constexpr Quantum() : Quantum(1) {}
  constexpr explicit Quantum(float size)
      : size_(size), per_unit_(1 / size), offset_(-carrier * size) {}

  [[nodiscard]] constexpr float size() const { return size_; }
  [[nodiscard]] constexpr float range() const { return size_ * counts; }

  // The count plus 2^15 in the low half, rounded to nearest. The high half is `in_range` if it
  // fits.
  [[nodiscard]] SPILLWAY_HD std::uint32_t round(float value) const {
    return std::bit_cast<std::uint32_t>(fused(value, per_unit_, carrier));
  }
  [[nodiscard]] SPILLWAY_HD float value(std::uint32_t rounded) const {
    return fused(std::bit_cast<float>(rounded), size_, offset_);
  }

  static constexpr std::uint32_t in_range = 0x4B400000;

 private:
  // Floats of this size are whole numbers, so adding it rounds, with no conversion instruction.
  static constexpr float carrier = 0x1.8p23F + counts;

  float size_, per_unit_, offset_;
};

struct Quanta {
  Quantum density, momentum, stress;
};

// `encode` returns false if the cell has diverged or does not fit.
template <class Scalar>
struct Plain {
  using Real = Scalar;
  using Word = Scalar;
  static constexpr int words = moment_count;
  static constexpr Word zero = 0;

  SPILLWAY_HD static Moments<Real> decode(const Word* w, const Quanta& /*quanta*/) {
    return make_moments<Real>([&](int k) { return w[k]; });
  }
  SPILLWAY_HD static bool encode(const Moments<Real>& m, Word* w, const Quanta& /*quanta*/) {
    SPILLWAY_UNROLL
    for (int k = 0; k < words; ++k) w[k] = moment(m, k);
    return is_sound(m);
  }
};

// Fixed point, two moments to a word. Half floats would spend their bits on a range that a flow
// does not use, and drift. Stresses are stored less their convective part, which is most of them.
struct Fixed16 {
  using Real = float;
  using Word = std::uint32_t;
  static constexpr int words = moment_count / 2;
  static constexpr Word zero = 0x80008000;

  // One half of a word, as `Quantum::value` takes it.
  SPILLWAY_HD static Word count(Word word, int half) {
    return halves(word, half, Quantum::in_range, 1);
  }

  SPILLWAY_HD static Moments<float> decode(const Word* w, const Quanta& q) {
    const auto at = [&](int k, const Quantum& unit) { return unit.value(count(w[k / 2], k % 2)); };
    const float x = at(1, q.momentum), y = at(2, q.momentum), z = at(3, q.momentum);
    return {at(0, q.density),
            x,
            y,
            z,
            fused(x, x, at(4, q.stress)),
            fused(y, y, at(5, q.stress)),
            fused(z, z, at(6, q.stress)),
            fused(x, y, at(7, q.stress)),
            fused(x, z, at(8, q.stress)),
            fused(y, z, at(9, q.stress))};
  }

  SPILLWAY_HD static bool encode(const Moments<float>& m, Word* w, const Quanta& q) {
    const auto stress = [&](float a, float b, float ab) {
      return q.stress.round(fused(-a, b, ab));
    };
    const Word rounded[moment_count] = {q.density.round(m.rho), q.momentum.round(m.x),
                                        q.momentum.round(m.y),  q.momentum.round(m.z),
                                        stress(m.x, m.x, m.xx), stress(m.y, m.y, m.yy),
                                        stress(m.z, m.z, m.zz), stress(m.x, m.y, m.xy),
                                        stress(m.x, m.z, m.xz), stress(m.y, m.z, m.yz)};
    // A value that is out of range, by up to a hundred times, sets a bit that `in_range` lacks. One
    // step cannot take a cell further than that.
    Word bits = 0;
    SPILLWAY_UNROLL
    for (int k = 0; k < words; ++k) {
      w[k] = halves(rounded[2 * k], 0, rounded[2 * k + 1], 0);
      bits |= rounded[2 * k] | rounded[2 * k + 1];
    }
    return bits >> 16 == Quantum::in_range >> 16;
  }

 private:
  // Half `i` of `low`, with half `j` of `high` above it.
  SPILLWAY_HD static Word halves(Word low, int i, Word high, int j) {
#ifdef __CUDA_ARCH__
    return __byte_perm(low, high, 0x5410 + 0x22 * i + 0x2200 * j);
#else
    return (low >> 16 * i & 0xFFFF) | high >> 16 * j << 16;
#endif
  }
};

// `cell` is the cell's first word, and the others follow `area` apart.
template <class Storage>
SPILLWAY_HD auto load_cell(const typename Storage::Word* cell, Index area, const Quanta& quanta) {
  typename Storage::Word words[Storage::words];
  SPILLWAY_UNROLL
  for (int k = 0; k < Storage::words; ++k) words[k] = cell[k * area];
  return Storage::decode(words, quanta);
}

template <class Storage, class Int>
SPILLWAY_HD bool store_cell(const Moments<typename Storage::Real>& m, typename Storage::Word* cell,
                            Int area, const Quanta& quanta) {
  typename Storage::Word words[Storage::words];
  const bool fits = Storage::encode(m, words, quanta);
  SPILLWAY_UNROLL
  for (Int k = 0; k < Storage::words; ++k) cell[k * area] = words[k];
  return fits;
}

// The one place where a deck's precision becomes a type.
template <class Act>
auto with_storage(Precision precision, const Act& act) {
  if (precision == Precision::fp64) return act(Plain<double>{});
  if (precision == Precision::fixed16) return act(Fixed16{});
  return act(Plain<float>{});
}

}  // namespace spillway::lbm
