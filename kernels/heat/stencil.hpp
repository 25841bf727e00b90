// One explicit step of dT/dt = div(k grad T) + q, in flux form on seven points.
#pragma once

#include "kernels/common/arithmetic.hpp"
#include "kernels/stencil/star.hpp"

namespace spillway::heat {

struct Medium {
  double fourier[3] = {};  // k dt / h^2 along each axis, at the highest diffusivity.
  double heating = 0;      // q dt, if q is the same everywhere.
  // Whether a ring holds the highest diffusivity over the cell's own.
  bool has_resistance = false;
  // Whether a ring holds q dt.
  bool has_heating = false;
  // Whether each fixed face has one temperature. `face_heat` is then what it adds to the cells
  // beside it at every step.
  bool has_even_faces = true;
  double face_heat[3][2] = {};
};

// With resistances, a third step costs more in rim and in shared memory than it saves in traffic.
constexpr int fused_steps(bool has_resistance) { return has_resistance ? 2 : 3; }
constexpr int longest_fused_column = 256;

// In FP32, a cell of more resistance than this is an insulator. See `reciprocal`.
constexpr double most_fp32_resistance = 0x1p124;

// The places of the kernels' further arguments.
constexpr int resistance_ring = 2, heating_ring = 3;

// See stencil/star.hpp.
template <class Number, bool Resistance, bool Heating>
struct Stencil {
  using Real = Number;
  static constexpr int radius = 1, mirror_gap = 1;
  static constexpr int around = Resistance ? 2 : 1, own = Heating ? 1 : 0;

  Real weight[3];
  Real heating;

  explicit Stencil(const Medium& medium) : heating(static_cast<Real>(medium.heating)) {
    for (int axis = 0; axis < 3; ++axis) {
      weight[axis] = static_cast<Real>((Resistance ? 2 : 1) * medium.fourier[axis]);
    }
  }

  SPILLWAY_HD static constexpr int around_ring(int i) {
    return i == 0 ? stencil::current_ring : resistance_ring;
  }
  SPILLWAY_HD static constexpr int own_ring(int /*i*/) { return heating_ring; }

  // What enters through a cell's two faces along an axis. Two half cells in series give the
  // harmonic mean of their diffusivities, and both cells of a face get the same flux to the bit.
  // With `Ready`, `at(1, axis, side)` is already the conductance of a face.
  template <bool Ready, class At>
  SPILLWAY_HD static Real inflow(const At& at, int axis) {
    const auto downwards = [&](int side) __attribute__((always_inline)) {
      const Real rise = at(0, axis, side > 0 ? 1 : 0) - at(0, axis, side > 0 ? 0 : -1);
      if constexpr (Resistance) {
        return rise *
               (Ready ? at(1, axis, side) : reciprocal_or_zero(at(1, axis, side) + at(1, axis, 0)));
      } else {
        return rise;
      }
    };
    return downwards(1) - downwards(-1);
  }

  template <bool Ready = false, class At>
  [[nodiscard]] SPILLWAY_HD Real across(const At& at) const {
    return std::fma(weight[1], inflow<Ready>(at, 1),
                    std::fma(weight[0], inflow<Ready>(at, 0), heating));
  }

  template <bool Ready = false, class At, class Own>
  [[nodiscard]] SPILLWAY_HD Real next(Real sideways, const At& at, [[maybe_unused]] const Own& cell,
                                      Real /*taper*/) const {
    Real change = std::fma(weight[2], inflow<Ready>(at, 2), sideways);
    if constexpr (Heating) change += cell(0);
    return at(0, 2, 0) + change;
  }

  [[nodiscard]] SPILLWAY_HD Real taper(int /*axis*/, int /*i*/) const { return 1; }

  SPILLWAY_HD static Real gain(const Rings& rings, int z, int cell) {
    return Resistance ? 1 / rings[resistance_ring].plane<Real>(z)[cell] : 1;
  }

  [[nodiscard]] Stencil at_step(Index /*step*/) const { return *this; }
};

}  // namespace spillway::heat
