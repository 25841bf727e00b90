// What crosses a face, in a frame whose first axis is the face's normal.
//
// `cells(f, i, j, k)` is field f at an offset from the cell beyond the face.
#pragma once

#include "kernels/euler/gas.hpp"
#include "kernels/euler/shocks.hpp"

namespace spillway::euler {

// The speeds of the slowest and the fastest wave that leave a face.
template <class Real>
struct OuterWaves {
  Real left, right;
};

// These bounds use the greater of the two sound speeds, which takes one root where the bounds of
// Davis (1988) take two.
template <class Real, std::size_t N>
SPILLWAY_HD OuterWaves<Real> outer_waves(const Gas<ScalarOf<Real>>& gas,
                                         const Primitive<Real, N>& left,
                                         const Primitive<Real, N>& right) {
  using namespace field;
  const Real sound = checked_root(
      gas.gamma * greater(left[pressure] * right[density], right[pressure] * left[density]) *
      checked_reciprocal(left[density] * right[density]));
  return {lesser(left[velocity], right[velocity]) - sound,
          greater(left[velocity], right[velocity]) + sound};
}

// The HLLC flux (Toro, Spruce and Speares 1994), as the Euler flux of the star state on the face.
// In Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics (3rd edition), the contact's
// speed is equation 10.37, the star pressure 10.36 and the star state 10.39. Mirroring the states
// mirrors the flux to the bit.
template <class Real, std::size_t N>
SPILLWAY_HD Conserved<Real, N> hllc(const Gas<ScalarOf<Real>>& gas, const Primitive<Real, N>& left,
                                    const Primitive<Real, N>& right, OuterWaves<Real> waves) {
  using namespace field;
  const Real left_wave = waves.left, right_wave = waves.right;
  const Real left_swept = left[density] * (left_wave - left[velocity]);
  const Real right_swept = right[density] * (right_wave - right[velocity]);
  const Real contact = (right[pressure] - left[pressure] +
                        (left_swept * left[velocity] - right_swept * right[velocity])) *
                       checked_reciprocal(left_swept - right_swept);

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
  const Real share = speed * checked_reciprocal(wave - speed);

  Conserved<Real, N> flux;
  flux[density] = swept * share;
  SPILLWAY_UNROLL
  for (std::size_t f = 1; f < N; ++f) flux[f] = flux[density] * w[f];
  flux[momentum] = fused(flux[density], speed, star_pressure);
  flux[energy] =
      fused(fused(total_energy(gas, w), lead, fused(-w[pressure], w[velocity], work)), share, work);
  return flux;
}

// The HLL flux (Harten, Lax and van Leer 1983; equation 10.21 in Toro's book). It has no contact
// wave, so it smears jumps in density and shear. It too mirrors to the bit.
template <class Real, std::size_t N>
SPILLWAY_HD Conserved<Real, N> hll(const Gas<ScalarOf<Real>>& gas, const Primitive<Real, N>& left,
                                   const Primitive<Real, N>& right, OuterWaves<Real> waves) {
  using namespace field;
  const Real slow = lesser(waves.left, Real(0)), fast = greater(waves.right, Real(0));
  const Real per_width = checked_reciprocal(fast - slow);
  // A state's flux through the outer wave on its side, times its weight.
  const auto part = [&](const Primitive<Real, N>& w, Real wave, Real weight) {
    Conserved<Real, N> flux = to_conserved(gas, w);
    const Real speed = weight * (w[velocity] - wave), push = weight * w[pressure];
    SPILLWAY_UNROLL
    for (std::size_t f = 0; f < N; ++f) flux[f] = speed * flux[f];
    flux[momentum] = flux[momentum] + push;
    flux[energy] = fused(push, w[velocity], flux[energy]);
    return flux;
  };
  Conserved<Real, N> flux = part(left, slow, fast * per_width);
  const Conserved<Real, N> from_right = part(right, fast, -slow * per_width);
  SPILLWAY_UNROLL
  for (std::size_t f = 0; f < N; ++f) flux[f] = flux[f] + from_right[f];
  return flux;
}

// HLLC does not damp differences between the rows of cells that cross a strong shock, so the front
// breaks up (odd-even decoupling, or the carbuncle). The faces between those rows take HLL instead.
// This is the cure of Quirk (1994, doi:10.1002/fld.1650180603), applied only to faces that the
// shock cuts, as in Kim, Lee, Lee and Jeung (J. Comput. Phys., 2009).
template <class Real, std::size_t N, class Cells>
SPILLWAY_HD Conserved<Real, N> shock_stable_flux(const Gas<ScalarOf<Real>>& gas,
                                                 const Primitive<Real, N>& left,
                                                 const Primitive<Real, N>& right,
                                                 const Cells& cells,
                                                 [[maybe_unused]] bool seeks_shock) {
  const OuterWaves<Real> waves = outer_waves(gas, left, right);
  if constexpr (std::is_floating_point_v<Real>) {
    if (seeks_shock && is_cut_by_shock<Real>(cells)) [[unlikely]] {
      return hll(gas, left, right, waves);
    }
    return hllc(gas, left, right, waves);
  } else {
    Conserved<Real, N> flux = hllc(gas, left, right, waves);
    const auto is_cut = is_cut_by_shock<Real>(cells);
    if (holds_anywhere<Real>(is_cut)) {
      const Conserved<Real, N> damped = hll(gas, left, right, waves);
      for (std::size_t f = 0; f < N; ++f) flux[f] = choose(is_cut, damped[f], flux[f]);
    }
    return flux;
  }
}

// Adds Newtonian stress with no bulk viscosity, and Fourier conduction, by central differences.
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
      checked_reciprocal(cells(density, -1) * cells(density, 0));
  Real power = gas.conduction * gas.per_length[axis] * warming;
  SPILLWAY_UNROLL
  for (int i = 0; i < 3; ++i) {
    const Real stress = gas.viscosity * strain[i];
    flux[momentum + i] = flux[momentum + i] - stress;
    power = fused(Real(0.5) * (cells(velocity + i, -1) + cells(velocity + i, 0)), stress, power);
  }
  flux[energy] = flux[energy] - power;
}

// A driver may clear `seeks_shock` where `may_be_in_shock` is false for the cell beyond the face.
template <class Real, std::size_t N, class Cells>
SPILLWAY_HD Conserved<Real, N> face_flux(const Gas<ScalarOf<Real>>& gas, int axis,
                                         const Primitive<Real, N>& left,
                                         const Primitive<Real, N>& right, const Cells& cells,
                                         bool seeks_shock = true) {
  Conserved<Real, N> flux = shock_stable_flux(gas, left, right, cells, seeks_shock);
  if (gas.viscosity > 0) add_diffusion(gas, axis, cells, flux);
  return flux;
}

}  // namespace spillway::euler
