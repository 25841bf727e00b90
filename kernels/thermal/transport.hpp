// One explicit step of conduction and advection through the plain faces of each cell.
#pragma once

#include "kernels/thermal/star.hpp"

namespace spillway::thermal {

// The one that is nearer to zero, or zero if their signs differ.
template <class Number>
SPILLWAY_HD Number minmod(Number a, Number b) {
  const Number zero = 0, low = choose(a < b, a, b), high = choose(a < b, b, a);
  return choose(zero < low, low, zero) + choose(high < zero, high, zero);
}

// A difference in temperature across the face before one, along the flow.
template <class Number>
struct Upwind {
  Number known;    // It is zero if that face is not plain.
  Number guessed;  // It is then that across this face.
};

// What crosses a face along its axis, beyond what upwinding carries. `rise` is the difference in
// temperature across it.
//
// The temperature on the face is of third order in space, with the correction of Lax and Wendroff
// in time. It is limited as by Koren (1993), so that no new extreme appears, but only where
// conduction would not see to that anyway.
template <class Number>
SPILLWAY_HD Number face_flux(Number speed, Number conductance, Number rise,
                             Upwind<Number> from_below, Upwind<Number> from_above) {
  const Number half = 0.5, courant = magnitude(speed),
               weight = courant * fused(-half, courant, half);
  const auto rises = Number(0) < speed;
  const Number known = choose(rises, from_below.known, from_above.known),
               guessed = choose(rises, from_below.guessed, from_above.guessed);
  const Number slope = fused(guessed - rise, Number(ScalarOf<Number>{1} / 3), rise),
               conducted = conductance * rise;
  return minmod(weight * slope, fused(weight + weight, minmod(known, rise), conducted)) - conducted;
}

// Each cell gains what the flow brings less what it would hold at its own temperature. That keeps a
// uniform temperature uniform, whatever divergence is left in the speeds on the faces.
template <class Real, class Storage, bool Varied>
struct Transport {
  using Scalar = Real;
  static constexpr int reach = RowStarts::reach;
  static constexpr bool has_flow = !std::is_same_v<Storage, Still>;

  Step step;

  class Row {
   public:
    SPILLWAY_HD Row(const Step& step, int y, int z)
        : medium_(step.medium),
          rows_(step.medium, y),
          temperatures_(step, current_ring, z),
          eddies_(step, current_ring, z, step.medium.at.eddy),
          excesses_(step, current_ring, z, step.medium.at.excess),
          resistances_(step, materials_ring, z, Varied ? step.medium.at.resistance : -1),
          kinds_(step, kinds_ring, z),
          flow_(step, flow_ring, z, has_flow ? 0 : -1),
          lightness_(step.plane<float>(materials_ring, z, Varied ? step.medium.at.lightness : -1)),
          next_(step.plane<Real>(next_ring, z)),
          dither_(step.dither(z, Dither::transport)) {}

    template <class Lanes>
    [[nodiscard]] SPILLWAY_HD bool update(int x) const {
      using Number = typename Lanes::Number;
      const Place<Lanes> at{rows_, x};
      const auto kind = Lanes::load_bits(kinds_(at));
      Number change = 0, inflow = 0;
      add_gain<0>(at, kind, change, inflow);
      add_gain<1>(at, kind, change, inflow);
      add_gain<2>(at, kind, change, inflow);
      if (has_flow && medium_.at.excess >= 0) {
        const Number excess = fused(Number(static_cast<Real>(medium_.excess_kept)),
                                    Lanes::load(excesses_(at)), inflow);
        Lanes::store(next_ + medium_.at.excess * medium_.cells.area() + at(),
                     without_underflow(excess));
      }
      if constexpr (Varied) change = change * Lanes::load(lightness_ + at());
      change =
          change + choose(is_fluid(kind), Number(static_cast<Real>(medium_.heating)), Number(0));
      const Number value = dither_.add<Lanes>(Lanes::load(temperatures_(at)), change, at());
      Lanes::store(next_ + at(), value);
      return Lanes::all(is_finite(value));
    }

   private:
    // Both cells of a face work out the same numbers for it, so what one loses the other gains.
    template <int Axis, class Lanes, class Number>
    SPILLWAY_HD void add_gain(const Place<Lanes>& at, typename Lanes::Bits kind, Number& heat,
                              Number& fluid) const {
      const Number zero = 0, half = 0.5;
      // An axis that is one cell thick has no plain face.
      if (medium_.cells[Axis] == 1) return;
      const auto t = [&](int d) { return Lanes::load(temperatures_(at, Axis, d)); };
      const auto has_low = is_plain(kind, Axis, 0), has_high = is_plain(kind, Axis, 1);
      const Number low = choose(has_low, t(0) - t(-1), zero),
                   high = choose(has_high, t(1) - t(0), zero);
      const auto conductance = [&](int d) {
        Number value = static_cast<Real>(medium_.fourier[Axis]);
        // Two half cells in series.
        if constexpr (Varied)
          value = (value + value) /
                  (Lanes::load(resistances_(at, Axis, d)) + Lanes::load(resistances_(at)));
        if (has_flow && medium_.at.eddy >= 0)
          value = fused(Lanes::load(eddies_(at, Axis, d)) + Lanes::load(eddies_(at)), half, value);
        return value;
      };
      if constexpr (has_flow) {
        const auto u = [&](int d) {
          return speed_along<Lanes, Storage>(Axis, flow_(at, Axis, d), medium_, t(d));
        };
        // A solid's momentum is stale, and may be no number.
        const auto speed = [&](auto is_open, int d) {
          Number mean = half * (u(d) + u(0));
          if (medium_.at.excess >= 0) {
            const Number more = Lanes::load(excesses_(at, Axis, d)) - Lanes::load(excesses_(at));
            mean = fused(Number(static_cast<Real>(-d * excess_diffusivity)), more, mean);
          }
          return choose(is_fluid(kind), choose(is_open, mean, zero), zero);
        };
        const auto upwind = [&](auto is_open, Number before, Number rise) {
          return Upwind<Number>{choose(is_open, before, zero), choose(is_open, before, rise)};
        };
        const auto has_lower = is_plain(Lanes::load_bits(kinds_(at, Axis, -1)), Axis, 0),
                   has_higher = is_plain(Lanes::load_bits(kinds_(at, Axis, 1)), Axis, 1);
        const Number in = speed(has_low, -1), out = speed(has_high, 1);
        const Number entering =
            face_flux(in, conductance(-1), low, upwind(has_lower, t(-1) - t(-2), low),
                      upwind(has_high, high, low));
        const Number leaving = face_flux(out, conductance(1), high, upwind(has_low, low, high),
                                         upwind(has_higher, t(2) - t(1), high));
        heat = heat + (fused(-choose(zero < in, in, zero), low, entering) -
                       fused(choose(out < zero, out, zero), high, leaving));
        fluid = fluid + (in - out);
      } else {
        heat = heat + (conductance(1) * high - conductance(-1) * low);
      }
    }

    const Medium& medium_;
    RowStarts rows_;
    Star<Real, 2> temperatures_;
    Star<Real, 1> eddies_, excesses_;
    Star<float, 1> resistances_;
    Star<Kind, 1> kinds_;
    Star<typename Storage::Word, 1> flow_;
    const float* lightness_;
    Real* next_;
    Dither dither_;
  };

  [[nodiscard]] SPILLWAY_HD Row row(int y, int z) const { return {step, y, z}; }
};

}  // namespace spillway::thermal
