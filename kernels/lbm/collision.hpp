// Collision in moment space, and the way back from moments to populations.
#pragma once

#include "kernels/common/arithmetic.hpp"
#include "kernels/lbm/d3q19.hpp"

namespace spillway::lbm {

constexpr double smagorinsky_constant = 0.17;

template <class Scalar>
struct Fluid {
  Scalar tau = 1;        // The relaxation time of viscous stress.
  Scalar keep = 0;       // 1 - 1/tau: the share of it that outlives a collision.
  Scalar eddy = 0;       // 18 sqrt(2) times Smagorinsky's constant squared; 0 for none.
  Scalar force[3] = {};  // Momentum gained per step.
};

// Relaxes the raw moments that streaming delivered. The stress is taken about the local velocity
// before the force acts and put back about the velocity after it, which makes the force second
// order. The stored momentum leads the true one by half the force.
//
// `tau` and `keep` are the fluid's own, except in a sponge, and `has_eddies` is `fluid.eddy > 0`.
template <class Real>
SPILLWAY_HD Moments<Real> collide(const Moments<Real>& m, const Fluid<ScalarOf<Real>>& fluid,
                                  Real tau, Real keep, bool has_eddies) {
  const Real one = 1, third = ScalarOf<Real>{1} / 3;
  const Real inverse = reciprocal(one + m.rho);
  const Real ux = m.x * inverse, uy = m.y * inverse, uz = m.z * inverse;
  Real xx = fused(-m.x, ux, m.xx), yy = fused(-m.y, uy, m.yy), zz = fused(-m.z, uz, m.zz);
  // The trace, which holds the pressure too, is relaxed at rate 1. That damps sound; without it a
  // thin fluid breaks into grid-scale noise beside a wall.
  const Real trace = xx + yy + zz;
  xx = fused(-third, trace, xx), yy = fused(-third, trace, yy), zz = fused(-third, trace, zz);
  const Real xy = fused(-m.x, uy, m.xy), xz = fused(-m.x, uz, m.xz), yz = fused(-m.y, uz, m.yz);
  if (has_eddies) {
    // The eddy viscosity goes with the strain, and so with stress over tau; that makes tau the root
    // of a quadratic.
    const Real shear = fused(xy, xy, fused(xz, xz, yz * yz));
    const Real size = floored_root(fused(xx, xx, fused(yy, yy, fused(zz, zz, shear + shear))));
    const Real twice_tau = tau + floored_root(fused(fluid.eddy * inverse, size, tau * tau));
    keep = fused(Real(-2), reciprocal(twice_tau), one);
  }
  const Real jx = m.x + fluid.force[0], jy = m.y + fluid.force[1], jz = m.z + fluid.force[2];
  const Real vx = jx * inverse, vy = jy * inverse, vz = jz * inverse;
  return {m.rho,
          jx,
          jy,
          jz,
          fused(jx, vx, keep * xx),
          fused(jy, vy, keep * yy),
          fused(jz, vz, keep * zz),
          fused(jx, vy, keep * xy),
          fused(jx, vz, keep * xz),
          fused(jy, vz, keep * yz)};
}

template <class Real>
SPILLWAY_HD Moments<Real> collide(const Moments<Real>& m, const Fluid<ScalarOf<Real>>& fluid,
                                  Real tau, Real keep) {
  return collide(m, fluid, tau, keep, fluid.eddy > 0);
}

// False once the density has vanished, doubled or stopped being a number.
template <class Real>
SPILLWAY_HD auto is_sound(const Moments<Real>& m) {
  return m.rho * m.rho < Real(1.0F);
}

// value / Divisor without the bias of a rounded reciprocal, which would add 3e-8 of the momentum to
// every cell at every step.
template <int Divisor, class Real>
SPILLWAY_HD Real share(Real value) {
  constexpr auto high = ScalarOf<Real>{1} / Divisor;
  constexpr auto low = static_cast<ScalarOf<Real>>(1.0 / Divisor - static_cast<double>(high));
  return low == 0 ? value * high : fused(value, Real(high), value * low);
}

// The Hermite expansion of the populations. Third-order terms follow from the stored ones by
// recursive regularisation: a_aab = 2 u_a a_ab + u_b (a_aa - 2 j_a u_a).
template <class Real>
SPILLWAY_HD Populations<Real> rebuild(const Moments<Real>& m) {
  const Real inverse = reciprocal(1.0F + m.rho);
  const Real ux = m.x * inverse, uy = m.y * inverse, uz = m.z * inverse;
  const Real wx = ux + ux, wy = uy + uy, wz = uz + uz;
  const Real bx = fused(-m.x, wx, m.xx), by = fused(-m.y, wy, m.yy), bz = fused(-m.z, wz, m.zz);
  const Real xxy = fused(wx, m.xy, uy * bx), xxz = fused(wx, m.xz, uz * bx);
  const Real xyy = fused(wy, m.xy, ux * by), yyz = fused(wy, m.yz, uz * by);
  const Real xzz = fused(wz, m.xz, ux * bz), yzz = fused(wz, m.yz, uy * bz);

  const Real quarter = 0.25F;
  const Real base = share<36>(fused(Real(-1.5F), m.xx + m.yy + m.zz, m.rho));
  const Real jx = share<12>(m.x), jy = share<12>(m.y), jz = share<12>(m.z);

  Populations<Real> p;
  const auto along_axis = [&](int link, Real aa, Real j, Real third) {
    const Real even = fused(quarter, aa, base + base);
    const Real half_odd = fused(-quarter, third, j);
    p.f[link] = fused(Real(2.0F), half_odd, even);
    p.f[link + 1] = fused(Real(-2.0F), half_odd, even);
  };
  const auto diagonals = [&](int link, Real aa_bb, Real ab, Real odd_a, Real odd_b) {
    const Real even = fused(Real(0.125F), aa_bb, base);
    const Real same = fused(quarter, ab, even), crossed = fused(-quarter, ab, even);
    p.f[link] = same + (odd_a + odd_b);
    p.f[link + 1] = same - (odd_a + odd_b);
    p.f[link + 2] = crossed + (odd_a - odd_b);
    p.f[link + 3] = crossed - (odd_a - odd_b);
  };
  along_axis(0, m.xx, jx, xyy + xzz);
  along_axis(2, m.yy, jy, xxy + yzz);
  along_axis(up, m.zz, jz, xxz + yyz);
  diagonals(4, m.xx + m.yy, m.xy, fused(quarter, xyy, jx), fused(quarter, xxy, jy));
  diagonals(8, m.xx + m.zz, m.xz, fused(quarter, xzz, jx), fused(quarter, xxz, jz));
  diagonals(12, m.yy + m.zz, m.yz, fused(quarter, yzz, jy), fused(quarter, yyz, jz));
  p.f[rest] = 12.0F * base;
  return p;
}

}  // namespace spillway::lbm
