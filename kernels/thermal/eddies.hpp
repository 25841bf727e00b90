// Smagorinsky's eddy viscosity over a turbulent Prandtl number, for the next step to use.
#pragma once

#include "kernels/thermal/star.hpp"

namespace spillway::thermal {

template <class Real, class Storage>
struct EddyDiffusivity {
  using Scalar = Real;
  static constexpr int reach = 1;
  static constexpr Real prandtl = 0.85;
  static constexpr Real highest = 1.0 / 32;  // More would make the step unstable.

  Step step;

  struct Row {
    const Medium& medium;
    RowStarts rows;
    Star<Real, 1> temperatures;
    Star<typename Storage::Word, 1> flow;
    const Kind* kinds;
    Real* next;

    template <class Lanes>
    [[nodiscard]] SPILLWAY_HD bool update(int x) const {
      using Number = typename Lanes::Number;
      const Place<Lanes> at{rows, x};
      const auto kind = Lanes::load_bits(kinds + at());
      const Number zero = 0, half = 0.5, one = 1;
      Number gradient[3][3];
      SPILLWAY_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const auto has_low = is_plain(kind, axis, 0), has_high = is_plain(kind, axis, 1);
        SPILLWAY_UNROLL
        for (int a = 0; a < 3; ++a) {
          const auto u = [&](int d) {
            return speed_along<Lanes, Storage>(a, flow(at, axis, d), medium,
                                               Lanes::load(temperatures(at, axis, d)));
          };
          gradient[a][axis] = (choose(has_high, u(1), u(0)) - choose(has_low, u(-1), u(0))) *
                              choose(has_low, choose(has_high, half, one), one);
        }
      }
      Number squares = zero;
      SPILLWAY_UNROLL
      for (int k = 0; k < 9; ++k) {
        const Number twice_strain = gradient[k / 3][k % 3] + gradient[k % 3][k / 3];
        squares = fused(twice_strain, twice_strain, squares);
      }
      constexpr auto factor =
          static_cast<Real>(lbm::smagorinsky_constant * lbm::smagorinsky_constant / prandtl);
      const Number value = Number(factor) * square_root(half * squares), most = highest;
      Lanes::store(next + at(), choose(is_fluid(kind), choose(value < most, value, most), zero));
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
