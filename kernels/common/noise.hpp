// Noise that depends on the cell, the step and its use alone, so that it is the same on any
// machine.
#pragma once

#include "kernels/common/lanes.hpp"

namespace spillway {

class Noise {
 public:
  SPILLWAY_HD Noise(Index step, int plane, int use)
      : seed_(mix(mix(mix(static_cast<std::uint32_t>(step)) + plane) + use)) {}

  // From -1/2 to 1/2, in FP32.
  template <class Lanes>
  [[nodiscard]] SPILLWAY_HD auto noise(Index cell) const {
    const auto bits = mix(Lanes::count_from(seed_ + static_cast<std::uint32_t>(cell)));
    return Lanes::as_float(bits >> 9 | 0x3F800000U) - 1.5F;
  }

 private:
  template <class Bits>
  SPILLWAY_HD static Bits mix(Bits bits) {
    bits *= 0x9E3779B1U;
    bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
    return (bits ^ bits >> 13) * 0xC2B2AE35U;
  }

  std::uint32_t seed_;
};

}  // namespace spillway
