// An ideal gas: its two sets of variables, and how fast signals cross a cell of it.
#pragma once

#include <array>

#include "kernels/common/arithmetic.hpp"

namespace spillway::euler {

// Density, velocity, pressure and perhaps a passive scalar.
template <class Real, std::size_t Fields>
using Primitive = std::array<Real, Fields>;

// Density, momentum, total energy and perhaps the scalar times the density; or their fluxes.
template <class Real, std::size_t Fields>
using Conserved = std::array<Real, Fields>;

namespace field {
constexpr int density = 0, velocity = 1, momentum = 1, pressure = 4, energy = 4, scalar = 5;
constexpr int without_scalar = 5, with_scalar = 6;
}  // namespace field

// Fluxes are written once, for a frame that is turned so that its first axis crosses the face. This
// is the grid's field that such a frame calls `index`.
SPILLWAY_HD constexpr int turned(int axis, int index) {
  const bool is_vector = index >= field::velocity && index < field::velocity + 3;
  return is_vector ? field::velocity + (index - field::velocity + axis) % 3 : index;
}

// The constants of a run, in the deck's units.
template <class Scalar>
struct Gas {
  Scalar gamma{};
  Scalar pressure_per_heat{}, heat_per_pressure{};  // gamma - 1, and its reciprocal.
  Scalar viscosity{};
  Scalar conduction{};  // The heat flux over the gradient of pressure / density.
  std::array<Scalar, 3> gravity{};
  std::array<Scalar, 3> per_length{};  // 1 / spacing; 0 along an axis where nothing can vary.
  Scalar diffusion_rate{};             // At unit density.
  Scalar falling_rate{};               // 1 / the time in which gravity moves gas across a cell.

  [[nodiscard]] SPILLWAY_HD bool varies_along(int axis) const { return per_length[axis] > 0; }

  template <class To>
  [[nodiscard]] Gas<To> as() const {
    const auto each = [](const auto& v) { return std::array{To(v[0]), To(v[1]), To(v[2])}; };
    return {To(gamma),        To(pressure_per_heat), To(heat_per_pressure),
            To(viscosity),    To(conduction),        each(gravity),
            each(per_length), To(diffusion_rate),    To(falling_rate)};
  }
};

template <class Real>
SPILLWAY_HD Real lesser(Real a, Real b) {
  return choose(a < b, a, b);
}

template <class Real>
SPILLWAY_HD Real greater(Real a, Real b) {
  return choose(a < b, b, a);
}

// Of the velocities or momenta of two states.
template <class Real, std::size_t N>
SPILLWAY_HD Real dot(const std::array<Real, N>& a, const std::array<Real, N>& b) {
  return fused(a[1], b[1], fused(a[2], b[2], a[3] * b[3]));
}

template <class Real, std::size_t N>
SPILLWAY_HD Real total_energy(const Gas<ScalarOf<Real>>& gas, const Primitive<Real, N>& w) {
  return fused(Real(0.5) * w[field::density], dot(w, w),
               gas.heat_per_pressure * w[field::pressure]);
}

template <class Real, std::size_t N>
SPILLWAY_HD Conserved<Real, N> to_conserved(const Gas<ScalarOf<Real>>& gas,
                                            const Primitive<Real, N>& w) {
  Conserved<Real, N> u = w;
  SPILLWAY_UNROLL
  for (std::size_t f = 1; f < N; ++f) u[f] = w[field::density] * w[f];
  u[field::energy] = total_energy(gas, w);
  return u;
}

template <class Real, std::size_t N>
SPILLWAY_HD Primitive<Real, N> to_primitive(const Gas<ScalarOf<Real>>& gas,
                                            const Conserved<Real, N>& u) {
  const Real volume = checked_reciprocal(u[field::density]);
  Primitive<Real, N> w = u;
  SPILLWAY_UNROLL
  for (std::size_t f = 1; f < N; ++f) w[f] = u[f] * volume;
  w[field::pressure] = gas.pressure_per_heat * fused(Real(-0.5), dot(u, w), u[field::energy]);
  return w;
}

// False for NaN too.
template <class Real, std::size_t N>
SPILLWAY_HD auto is_positive(const Primitive<Real, N>& w) {
  return Real(0) < w[field::density] && Real(0) < w[field::pressure];
}

// The reciprocal of the longest stable step. The scheme is unsplit, so the axes' rates add up.
template <class Real, std::size_t N>
SPILLWAY_HD Real signal_rate(const Gas<ScalarOf<Real>>& gas, const Primitive<Real, N>& w) {
  const Real volume = checked_reciprocal(w[field::density]);
  const Real sound = checked_root(gas.gamma * w[field::pressure] * volume);
  Real rate = fused(Real(gas.diffusion_rate), volume, Real(gas.falling_rate));
  SPILLWAY_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    rate = fused(magnitude(w[field::velocity + axis]) + sound, Real(gas.per_length[axis]), rate);
  }
  return rate;
}

}  // namespace spillway::euler
