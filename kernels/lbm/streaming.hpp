// Streaming, as it looks to a kernel that marches along z. A cell's populations arrive in three
// groups: rising from the plane below, from its own plane, and falling from the plane above. Each
// group is folded into raw moments as it passes, so no population is ever stored.
//
// `arriving(i)` is the population with direction i that the current plane sends to this column.
#pragma once

#include "kernels/lbm/d3q19.hpp"

namespace spillway::lbm {

// Five populations with the same z velocity, summed as the moments need them.
template <class Real>
struct Layer {
  Real sum, x, y, xx, yy;
};

template <class Real>
SPILLWAY_HD Layer<Real> layer(Real centre, Real east, Real west, Real north, Real south) {
  const Real xx = east + west, yy = north + south;
  return {centre + xx + yy, east - west, north - south, xx, yy};
}

template <class Real, class Arriving>
SPILLWAY_HD Layer<Real> rising_layer(const Arriving& arriving) {
  return layer<Real>(arriving(up), arriving(8), arriving(11), arriving(12), arriving(15));
}

// The moments of everything that reaches a cell from below and from its own plane.
template <class Real, class Arriving>
SPILLWAY_HD Moments<Real> begin_cell(const Layer<Real>& rising, const Arriving& arriving) {
  const auto level =
      layer<Real>(arriving(rest), arriving(0), arriving(1), arriving(2), arriving(3));
  const Real ne = arriving(4), sw = arriving(5), se = arriving(6), nw = arriving(7);
  const Real corners = (ne + sw) + (se + nw);
  return {rising.sum + level.sum + corners,
          rising.x + level.x + ((ne - sw) + (se - nw)),
          rising.y + level.y + ((ne - sw) - (se - nw)),
          rising.sum,
          rising.xx + level.xx + corners,
          rising.yy + level.yy + corners,
          rising.sum,
          (ne + sw) - (se + nw),
          rising.x,
          rising.y};
}

// Adds what falls from the plane above.
template <class Real, class Arriving>
SPILLWAY_HD Moments<Real> finish_cell(const Moments<Real>& m, const Arriving& arriving) {
  const auto f = layer<Real>(arriving(down), arriving(10), arriving(9), arriving(14), arriving(13));
  return {m.rho + f.sum, m.x + f.x,    m.y + f.y, m.z - f.sum, m.xx + f.xx,
          m.yy + f.yy,   m.zz + f.sum, m.xy,      m.xz - f.x,  m.yz - f.y};
}

template <class Real>
SPILLWAY_HD Real add_signed(Real sum, int sign, Real value) {
  if (sign == 0) return sum;
  return sign > 0 ? sum + value : sum - value;
}

// Halfway bounce-back. Solid cells send nothing; `blocked(i)` is the cell's own population i where
// that link ends in a wall, else zero, and it returns with its direction reversed.
template <class Real, class Blocked>
SPILLWAY_HD Moments<Real> bounce_back(Moments<Real> m, const Blocked& blocked) {
  SPILLWAY_UNROLL
  for (int i = 0; i < links; i += 2) {
    const Direction c = direction(i);
    const Real forward = blocked(i), backward = blocked(i + 1);
    const Real even = forward + backward, odd = backward - forward;
    m = {m.rho + even,
         add_signed(m.x, c.x, odd),
         add_signed(m.y, c.y, odd),
         add_signed(m.z, c.z, odd),
         add_signed(m.xx, c.x * c.x, even),
         add_signed(m.yy, c.y * c.y, even),
         add_signed(m.zz, c.z * c.z, even),
         add_signed(m.xy, c.x * c.y, even),
         add_signed(m.xz, c.x * c.z, even),
         add_signed(m.yz, c.y * c.z, even)};
  }
  return m;
}

}  // namespace spillway::lbm
