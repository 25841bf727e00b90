// The primitive states on a cell's two faces along one axis.
//
// `cells(f, i)` is field f of the cell i places further along the axis. Mirroring the cells mirrors
// the result to the bit.
#pragma once

#include <bit>
#include <type_traits>

#include "kernels/euler/gas.hpp"
#include "kernels/euler/shocks.hpp"

namespace spillway::euler {

template <class Real, std::size_t N>
struct Faces {
  Primitive<Real, N> low, high;
  decltype(Real() < Real()) is_high_order;  // Else both have fallen back to the cell's own state.
};

// Half the monotonised central slope (van Leer 1977), from the differences to either side.
template <class Real>
SPILLWAY_HD Real limited_half_slope(Real below, Real above) {
  const auto smaller = [](Real a, Real b) { return choose(magnitude(a) < magnitude(b), a, b); };
  const Real central = Real(0.25) * (below + above);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 860
  // The same in fewer instructions.
  if constexpr (sizeof(Real) == 4) {
    float least = fminf(fabsf(below), fabsf(above)), half = 0;
    asm("min.xorsign.abs.f32 %0, %1, %2;" : "=f"(half) : "f"(central), "f"(least));
    return 0 < below * above ? half : 0;
  }
#endif
  return choose(Real(0) < below * above, smaller(smaller(below, above), central), Real(0));
}

// Faces are safe if they are positive, and if what remains of the cell stays positive once each
// face's state has taken a third of it. The update is then a mean of first-order updates (the
// argument of Perthame and Shu 1996), but for the small kinetic energy of that remainder.
template <class Real, std::size_t N, class Cells>
SPILLWAY_HD Faces<Real, N> linear_faces(const Gas<ScalarOf<Real>>& gas, const Cells& cells,
                                        bool seeks_shock = true) {
  Primitive<Real, N> own, half;
  SPILLWAY_UNROLL
  for (std::size_t f = 0; f < N; ++f) {
    own[f] = cells(f, 0);
    half[f] = limited_half_slope(own[f] - cells(f, -1), cells(f, 1) - own[f]);
  }
  Faces<Real, N> faces;
  faces.is_high_order =
      magnitude(half[field::density]) < own[field::density] &&
      magnitude(half[field::pressure]) < own[field::pressure] &&
      own[field::density] * dot(half, half) < gas.heat_per_pressure * own[field::pressure];
  const Real share = seeks_shock ? flattening(cells, Real(1.1)) : Real(1);
  const Real kept = choose(faces.is_high_order, share, Real(0));
  SPILLWAY_UNROLL
  for (std::size_t f = 0; f < N; ++f) {
    faces.low[f] = fused(-kept, half[f], own[f]);
    faces.high[f] = fused(kept, half[f], own[f]);
  }
  return faces;
}

// Within an eighth of 1 / a, for positive a: subtracting its bits negates its exponent.
template <class Real>
SPILLWAY_HD Real rough_reciprocal(Real a) {
  using Scalar = ScalarOf<Real>;
  using Word = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;
  using Words = std::conditional_t<std::is_same_v<Real, Scalar>, Word, decltype(a < a)>;
  return std::bit_cast<Real>(2 * std::bit_cast<Word>(Scalar(1)) - std::bit_cast<Words>(a));
}

// From a cell's mean to its low and high faces by WENO5-Z (Borges, Carmona, Costa and Don 2008),
// given the four differences between five cells. It takes one division.
template <class Real>
SPILLWAY_HD std::array<Real, 2> weno_offsets(Real d0, Real d1, Real d2, Real d3) {
  // Four times the smoothness indicators of Jiang and Shu (1996).
  const auto roughness = [](Real curve, Real slope) {
    const Real tiny(sizeof(ScalarOf<Real>) == 4 ? 1e-36 : 1e-300);
    return fused(Real(13.0 / 3) * curve, curve, fused(slope, slope, tiny));
  };
  Real low = roughness(d1 - d0, fused(Real(3), d1, -d0));
  Real middle = roughness(d2 - d1, d1 + d2);
  Real high = roughness(d2 - d3, fused(Real(3), d2, -d3));

  // Only their ratios matter. Scaled to about 1, their products stay in range whatever the units.
  const Real scale = rough_reciprocal(low + high + middle), epsilon(1e-12);
  low = fused(low, scale, epsilon);
  middle = fused(middle, scale, epsilon);
  high = fused(high, scale, epsilon);

  // The weights 1 + tau / beta, times the product of the three betas.
  const Real tau = magnitude(low - high);
  const Real w_low = (low + tau) * (middle * high), w_high = (high + tau) * (middle * low);
  const Real w_middle = Real(6) * (middle + tau) * (low * high);
  const Real down_total = fused(Real(3), w_low, w_middle + w_high);
  const Real up_total = fused(Real(3), w_high, w_middle + w_low);
  const Real share = checked_reciprocal(Real(6) * (down_total * up_total));

  // Towards the face that lies between the differences c and d.
  const auto weighted = [&](Real a, Real b, Real c, Real d, Real w_far, Real w_near) {
    return fused(w_far, fused(Real(5), b, Real(-2) * a),
                 fused(w_middle, fused(Real(2), c, b), Real(3) * w_near * fused(Real(4), c, -d)));
  };
  return {-(up_total * share) * weighted(d3, d2, d1, d0, w_high, w_low),
          down_total * share * weighted(d0, d1, d2, d3, w_low, w_high)};
}

// Safe in the same sense as `linear_faces`. The density has a stricter bound: where it has a sharp
// minimum, as at the centre of a blast, denser faces would drain the cell and shorten every step.
template <class Real, std::size_t N, class Cells>
SPILLWAY_HD Faces<Real, N> weno_faces(const Gas<ScalarOf<Real>>& gas, const Cells& cells,
                                      bool seeks_shock = true) {
  Primitive<Real, N> own, down, up;
  SPILLWAY_UNROLL
  for (std::size_t f = 0; f < N; ++f) {
    const Real below = cells(f, -1), above = cells(f, 1);
    own[f] = cells(f, 0);
    const auto offsets =
        weno_offsets(below - cells(f, -2), own[f] - below, above - own[f], cells(f, 2) - above);
    down[f] = offsets[0], up[f] = offsets[1];
  }
  const Real density = own[field::density], pressure = own[field::pressure];
  const auto heat_taken = [&](const Primitive<Real, N>& offset) {
    return fused(Real(0.5) * (density + offset[field::density]), dot(offset, offset),
                 gas.heat_per_pressure * offset[field::pressure]);
  };
  Faces<Real, N> faces;
  faces.is_high_order = -lesser(down[field::density], up[field::density]) < density &&
                        -lesser(down[field::pressure], up[field::pressure]) < pressure &&
                        down[field::density] + up[field::density] < Real(0.25) * density &&
                        heat_taken(down) + heat_taken(up) < gas.heat_per_pressure * pressure;
  const Real share = seeks_shock ? flattening(cells, Real(1.5)) : Real(1);
  const Real kept = choose(faces.is_high_order, share, Real(0));
  SPILLWAY_UNROLL
  for (std::size_t f = 0; f < N; ++f) {
    faces.low[f] = fused(kept, down[f], own[f]);
    faces.high[f] = fused(kept, up[f], own[f]);
  }
  return faces;
}

// `Radius` is how far a cell's update reaches: 2 for linear faces and 3 for WENO. A driver may
// clear `seeks_shock` where `may_be_in_shock` is false.
template <int Radius, class Real, std::size_t N, class Cells>
SPILLWAY_HD Faces<Real, N> reconstruct(const Gas<ScalarOf<Real>>& gas, const Cells& cells,
                                       bool seeks_shock = true) {
  if constexpr (Radius == 2) {
    return linear_faces<Real, N>(gas, cells, seeks_shock);
  } else {
    return weno_faces<Real, N>(gas, cells, seeks_shock);
  }
}

}  // namespace spillway::euler
