// The D3Q19 lattice and the ten moments that a cell stores. Everything is in lattice units.
#pragma once

#include "kernels/common/hd.hpp"

namespace spillway::lbm {

// Links 2k and 2k + 1 are opposite. The first 16 leave their column of cells; `up`, `down` and
// `rest` stay in it.
constexpr int links = 18;
constexpr int sideways_links = 16;
constexpr int up = 16, down = 17, rest = 18;
constexpr int directions = 19;

struct Direction {
  int x, y, z;
};

SPILLWAY_HD constexpr Direction direction(int i) {
  // clang-format off
  constexpr Direction all[directions] = {
      {1, 0, 0}, {-1,  0,  0}, {0,  1,  0}, { 0, -1, 0},
      {1, 1, 0}, {-1, -1,  0}, {1, -1,  0}, {-1,  1, 0},
      {1, 0, 1}, {-1,  0, -1}, {1,  0, -1}, {-1,  0, 1},
      {0, 1, 1}, { 0, -1, -1}, {0,  1, -1}, { 0, -1, 1},
      {0, 0, 1}, { 0,  0, -1}, {0,  0,  0}};
  // clang-format on
  return all[i];
}

SPILLWAY_HD constexpr int opposite(int link) { return link ^ 1; }

constexpr double link_weight(int link) { return link < 4 || link >= up ? 1.0 / 18 : 1.0 / 36; }

constexpr int moment_count = 10;

// Hermite moments up to second order: density, momentum and momentum flux. Density is held as its
// departure from 1, and populations as departures from their weights, so a slow flow keeps all of
// its digits.
template <class Real>
struct Moments {
  Real rho, x, y, z, xx, yy, zz, xy, xz, yz;
};

// The moments made of `value(0)` to `value(9)`, in storage order.
template <class Real, class Value>
SPILLWAY_HD Moments<Real> make_moments(const Value& value) {
  return {value(0), value(1), value(2), value(3), value(4),
          value(5), value(6), value(7), value(8), value(9)};
}

// Moment k in storage order. With k known at compile time this costs nothing.
template <class Real>
SPILLWAY_HD Real moment(const Moments<Real>& m, int k) {
  const Real all[moment_count] = {m.rho, m.x, m.y, m.z, m.xx, m.yy, m.zz, m.xy, m.xz, m.yz};
  return all[k];
}

template <class Real>
struct Populations {
  Real f[directions];
};

}  // namespace spillway::lbm
