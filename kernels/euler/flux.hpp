// What crosses a face, in a frame whose first axis is the face's normal.
#pragma once

#include "kernels/euler/gas.hpp"

namespace spillway::euler {

// The HLLC flux (Toro, Spruce and Speares 1994), as the Euler flux of the star state on the face.
// The outer waves are bounded with the greater of the two sound speeds, which takes one root where
// the bounds of Davis (1988) take two. Mirroring the states mirrors the flux to the bit.
template <class Real, std::size_t N>
SPILLWAY_HD Conserved<Real, N> hllc(const Gas<ScalarOf<Real>>& gas, const Primitive<Real, N>& left,
                                    const Primitive<Real, N>& right) {
  using namespace field;
  const Real sound = square_root(
      gas.gamma * greater(left[pressure] * right[density], right[pressure] * left[density]) *
      (Real(1) / (left[density] * right[density])));
  const Real left_wave = lesser(left[velocity], right[velocity]) - sound;
  const Real right_wave = greater(left[velocity], right[velocity]) + sound;
  const Real left_swept = left[density] * (left_wave - left[velocity]);
  const Real right_swept = right[density] * (right_wave - right[velocity]);
  const Real contact = (right[pressure] - left[pressure] +
                        (left_swept * left[velocity] - right_swept * right[velocity])) *
                       (Real(1) / (left_swept - right_swept));

  const auto from_right = contact < Real(0);
  Primitive<Real, N> w;
  SPILLWAY_UNROLL
  for (std::size_t f = 0; f < N; ++f) w[f] = choose(from_right, right[f], left[f]);
  const Real wave = choose(from_right, right_wave, left_wave);

  // If the outer wave runs with the contact, the face sees the upwind state itself. The jump
  // conditions give just that for a contact that moves with the gas.
  const Real speed = choose(Real(0) < wave * contact, w[velocity], contact);
  const Real lead = wave - w[velocity], swept = w[density] * lead;
  const Real star_pressure = fused(swept, speed - w[velocity], w[pressure]);
  const Real work = star_pressure * speed;
  const Real share = speed * (Real(1) / (wave - speed));

  Conserved<Real, N> flux;
  flux[density] = swept * share;
  SPILLWAY_UNROLL
  for (std::size_t f = 1; f < N; ++f) flux[f] = flux[density] * w[f];
  flux[momentum] = fused(flux[density], speed, star_pressure);
  flux[energy] =
      fused(fused(total_energy(gas, w), lead, fused(-w[pressure], w[velocity], work)), share, work);
  return flux;
}

// Adds Newtonian stress with no bulk viscosity, and Fourier conduction, by central differences.
// `cells(f, i, j, k)` is field f at an offset from the cell beyond the face.
template <class Real, std::size_t N, class Cells>
SPILLWAY_HD void add_diffusion(const Gas<ScalarOf<Real>>& gas, int axis, const Cells& cells,
                               Conserved<Real, N>& flux) {
  using namespace field;
  const auto normal = [&](int f) { return gas.per_length[axis] * (cells(f, 0) - cells(f, -1)); };
  const auto along = [&](int f, int tangent) {
    const int j = tangent == 1 ? 1 : 0, k = 1 - j;
    const auto across = [&](int i) { return cells(f, i, j, k) - cells(f, i, -j, -k); };
    return Real(0.25) * gas.per_length[(axis + tangent) % 3] * (across(-1) + across(0));
  };
  const Real spreading = along(velocity + 1, 1) + along(velocity + 2, 2);
  const std::array<Real, 3> strain{Real(2.0 / 3) * fused(Real(2), normal(velocity), -spreading),
                                   normal(velocity + 1) + along(velocity, 1),
                                   normal(velocity + 2) + along(velocity, 2)};
  const Real warming =
      (cells(pressure, 0) * cells(density, -1) - cells(pressure, -1) * cells(density, 0)) *
      (Real(1) / (cells(density, -1) * cells(density, 0)));
  Real power = gas.conduction * gas.per_length[axis] * warming;
  SPILLWAY_UNROLL
  for (int i = 0; i < 3; ++i) {
    const Real stress = gas.viscosity * strain[i];
    flux[momentum + i] = flux[momentum + i] - stress;
    power = fused(Real(0.5) * (cells(velocity + i, -1) + cells(velocity + i, 0)), stress, power);
  }
  flux[energy] = flux[energy] - power;
}

template <class Real, std::size_t N, class Cells>
SPILLWAY_HD Conserved<Real, N> face_flux(const Gas<ScalarOf<Real>>& gas, int axis,
                                         const Primitive<Real, N>& left,
                                         const Primitive<Real, N>& right, const Cells& cells) {
  Conserved<Real, N> flux = hllc(gas, left, right);
  if (gas.viscosity > 0) add_diffusion(gas, axis, cells, flux);
  return flux;
}

}  // namespace spillway::euler
