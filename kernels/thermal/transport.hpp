// One explicit step of conduction and advection through the plain faces of each cell.
#pragma once

#include "kernels/thermal/medium.hpp"

namespace spillway::thermal {

// The one that is nearer to zero, or zero if their signs differ.
template <class Real>
SPILLWAY_HD Real minmod(Real a, Real b) {
  const Real low = choose(a < b, a, b), high = choose(a < b, b, a);
  return choose(low > 0, low, Real(0)) + choose(high < 0, high, Real(0));
}

// What crosses a face along its axis, beyond what upwinding carries. `rise` is the difference in
// temperature across it, and `upwind` that across the face before, if `has_upwind`.
//
// The temperature on the face is of third order in space, with the correction of Lax and Wendroff
// in time. It is limited as by Koren (1993), so that no new extreme appears, but only where
// conduction would not see to that anyway.
template <class Real>
SPILLWAY_HD Real face_flux(Real speed, Real conductance, Real rise, Real upwind, bool has_upwind) {
  const Real courant = magnitude(speed), weight = courant * fused(Real(-0.5), courant, Real(0.5));
  const Real slope = fused(choose(has_upwind, upwind, rise) - rise, Real(1.0 / 3), rise);
  const Real conducted = conductance * rise;
  return minmod(weight * slope, fused(2 * weight, minmod(upwind, rise), conducted)) - conducted;
}

// The planes around a row, for a kernel whose stencil is a star of that radius.
template <class T, int Radius>
class Star {
 public:
  SPILLWAY_HD Star(const Step& step, int ring, int z, int component = 0) {
    SPILLWAY_UNROLL
    for (int d = -Radius; d <= Radius; ++d)
      planes_[Radius + d] = step.plane<const T>(ring, z + d, component);
  }

  // `places` has the neighbours' offsets within a plane.
  template <class Places>
  SPILLWAY_HD const T* operator()(const Places& places, int axis, int d) const {
    return planes_[Radius + (axis == 2 ? d : 0)] + places(axis, d);
  }

 private:
  const T* planes_[2 * Radius + 1];
};

class RowPlaces {
 public:
  static constexpr int reach = 2;

  SPILLWAY_HD RowPlaces(const Medium& medium, int y) : width_(medium.cells.x) {
    SPILLWAY_UNROLL
    for (int d = -reach; d <= reach; ++d) starts_[reach + d] = medium.near(1, y + d) * width_;
  }

  template <bool Inner>
  struct Around {
    const RowPlaces& row;
    int x;

    SPILLWAY_HD Index operator()(int axis, int d) const {
      int i = axis == 0 ? x + d : x;
      if (!Inner && (i < 0 || i >= row.width_)) i = wrap(i, row.width_);
      return row.starts_[reach + (axis == 1 ? d : 0)] + i;
    }
  };

 private:
  int width_;
  Index starts_[2 * reach + 1];
};

// Each cell gains what the flow brings less what it would hold at its own temperature. That keeps a
// uniform temperature uniform, though the speeds on the faces are not quite free of divergence.
template <class Real, class Storage, bool Varied, bool Eddies>
struct Transport {
  static constexpr int reach = RowPlaces::reach;
  static constexpr bool has_flow = !std::is_same_v<Storage, Still>;

  Step step;

  class Row {
   public:
    SPILLWAY_HD Row(const Step& step, int y, int z)
        : medium_(step.medium),
          places_(step.medium, y),
          temperatures_(step, current_ring, z),
          eddies_(step, current_ring, z, Eddies ? step.medium.at.eddy : -1),
          resistances_(step, materials_ring, z, Varied ? step.medium.at.resistance : -1),
          kinds_(step, kinds_ring, z),
          flow_(step, flow_ring, z, has_flow ? 0 : -1),
          lightness_(step.plane<float>(materials_ring, z, Varied ? step.medium.at.lightness : -1)),
          next_(step.plane<Real>(next_ring, z)),
          dither_(step.dither(z, Dither::transport)) {}

    template <bool Inner>
    [[nodiscard]] SPILLWAY_HD bool update(int x) const {
      const RowPlaces::Around<Inner> at{places_, x};
      const Index cell = at(2, 0);
      const int kind = *kinds_(at, 2, 0);
      Real change = gain<0>(at, kind) + gain<1>(at, kind) + gain<2>(at, kind);
      if constexpr (Varied) change *= lightness_[cell];
      change += choose((kind & solid_bit) == 0, Real(medium_.heating), Real(0));
      const Real value = dither_.add(*temperatures_(at, 2, 0), change, static_cast<int>(cell));
      next_[cell] = value;
      return is_finite(value);
    }

   private:
    // Both cells of a face work out the same numbers for it, so what one loses the other gains.
    template <int Axis, class Places>
    [[nodiscard]] SPILLWAY_HD Real gain(const Places& at, int kind) const {
      const auto t = [&](int d) { return *temperatures_(at, Axis, d); };
      const auto is_plain = [](int of, int side) { return (of & 1 << (2 * Axis + side)) != 0; };
      const Real zero = 0, low = choose(is_plain(kind, 0), t(0) - t(-1), zero),
                 high = choose(is_plain(kind, 1), t(1) - t(0), zero);
      const auto conductance = [&](int d) {
        Real value = medium_.fourier[Axis];
        // Two half cells in series.
        if constexpr (Varied)
          value *= 2 / (*resistances_(at, Axis, d) + *resistances_(at, Axis, 0));
        if constexpr (Eddies)
          value = fused(*eddies_(at, Axis, d) + *eddies_(at, Axis, 0), Real(0.5), value);
        return value;
      };
      if constexpr (!has_flow) {
        return conductance(1) * high - conductance(-1) * low;
      } else {
        const auto u = [&](int d) {
          return speed_along<Storage>(Axis, flow_(at, Axis, d), medium_, t(d));
        };
        // A solid's momentum is stale, and may be no number.
        const auto speed = [&](int side) {
          const int bits = solid_bit | 1 << (2 * Axis + side);
          return choose((kind & bits) == bits - solid_bit, (u(2 * side - 1) + u(0)) / 2, zero);
        };
        const Real in = speed(0), out = speed(1);
        const bool has_lower = is_plain(*kinds_(at, Axis, -1), 0),
                   has_higher = is_plain(*kinds_(at, Axis, 1), 1);
        const Real lower = choose(has_lower, t(-1) - t(-2), zero),
                   higher = choose(has_higher, t(2) - t(1), zero);
        const Real entering = face_flux(in, conductance(-1), low, choose(in > 0, lower, high),
                                        ((in > 0) & has_lower) | ((in <= 0) & is_plain(kind, 1)));
        const Real leaving = face_flux(out, conductance(1), high, choose(out > 0, low, higher),
                                       ((out > 0) & is_plain(kind, 0)) | ((out <= 0) & has_higher));
        return fused(-choose(in > 0, in, zero), low, entering) -
               fused(choose(out < 0, out, zero), high, leaving);
      }
    }

    Medium medium_;
    RowPlaces places_;
    Star<Real, 2> temperatures_;
    Star<Real, 1> eddies_;
    Star<float, 1> resistances_;
    Star<Kind, 1> kinds_;
    Star<typename Storage::Word, 1> flow_;
    const float* lightness_;
    Real* next_;
    Dither dither_;
  };

  [[nodiscard]] SPILLWAY_HD Row row(int y, int z) const { return {step, y, z}; }
};

// Smagorinsky's eddy viscosity over a turbulent Prandtl number, for the next step to use.
template <class Real, class Storage>
struct EddyDiffusivity {
  static constexpr int reach = 1;
  static constexpr double prandtl = 0.85;
  static constexpr double highest = 1.0 / 32;  // More would make the step unstable.

  Step step;

  struct Row {
    Medium medium;
    RowPlaces places;
    Star<Real, 1> temperatures;
    Star<typename Storage::Word, 1> flow;
    const Kind* kinds;
    Real* next;

    template <bool Inner>
    [[nodiscard]] SPILLWAY_HD bool update(int x) const {
      const RowPlaces::Around<Inner> at{places, x};
      const int kind = kinds[at(2, 0)];
      Real gradient[3][3];
      SPILLWAY_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const bool has_low = (kind & 1 << 2 * axis) != 0, has_high = (kind & 2 << 2 * axis) != 0;
        SPILLWAY_UNROLL
        for (int a = 0; a < 3; ++a) {
          const auto u = [&](int d) {
            return speed_along<Storage>(a, flow(at, axis, d), medium, *temperatures(at, axis, d));
          };
          gradient[a][axis] = (choose(has_high, u(1), u(0)) - choose(has_low, u(-1), u(0))) *
                              choose(has_low & has_high, Real(0.5), Real(1));
        }
      }
      Real squares = 0;
      SPILLWAY_UNROLL
      for (int k = 0; k < 9; ++k) {
        const Real twice_strain = gradient[k / 3][k % 3] + gradient[k % 3][k / 3];
        squares = fused(twice_strain, twice_strain, squares);
      }
      const Real value = Real(lbm::smagorinsky_constant * lbm::smagorinsky_constant / prandtl) *
                         square_root(squares / 2);
      next[at(2, 0)] = choose((kind & solid_bit) != 0, Real(0),
                              choose(value < Real(highest), value, Real(highest)));
      return true;
    }
  };

  [[nodiscard]] SPILLWAY_HD Row row(int y, int z) const {
    return {step.medium,
            {step.medium, y},
            {step, current_ring, z},
            {step, flow_ring, z},
            step.plane<Kind>(kinds_ring, z),
            step.plane<Real>(next_ring, z, step.medium.at.eddy)};
  }
};

}  // namespace spillway::thermal
