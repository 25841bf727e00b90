// How a stencil reads cells: one at a time, or a vector of them on the CPU (cpu_lanes.hpp). A
// kernel that takes either as a parameter does the same arithmetic in each lane.
#pragma once

#include <bit>

#include "kernels/common/hd.hpp"

namespace spillway {

template <class Work>
concept IsStencil = requires { Work::reach; };

template <class Real>
struct OneLane {
  using Number = Real;
  using Bits = std::uint32_t;
  // Whether the cells are known to lie away from the ends of their row.
  static constexpr bool is_inner = false;

  template <class T>
  SPILLWAY_HD static Number load(const T* from) {
    return *from;
  }
  template <class T>
  SPILLWAY_HD static Bits load_bits(const T* from) {
    return *from;
  }
  SPILLWAY_HD static void store(Real* to, Number value) { *to = value; }

  SPILLWAY_HD static Bits count_from(Bits first) { return first; }
  SPILLWAY_HD static Number number_of(Bits whole) { return static_cast<Real>(whole); }
  SPILLWAY_HD static bool all(bool holds) { return holds; }

  // Only for FP32.
  SPILLWAY_HD static Bits as_bits(float value) { return std::bit_cast<Bits>(value); }
  SPILLWAY_HD static float as_float(Bits bits) { return std::bit_cast<float>(bits); }
};

}  // namespace spillway
