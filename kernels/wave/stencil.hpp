// One leapfrog step of (d/dt + sigma)^2 p = c^2 laplacian(p), eighth order in space. The damping
// sigma is zero except in the sponge. In this form it shrinks all frequencies alike.
#pragma once

#include "kernels/stencil/setup.hpp"
#include "kernels/wave/density.hpp"

namespace spillway::wave {

constexpr int reach = 4;

// The central weights of the second derivative, from one sample away on.
constexpr std::array<double, reach> second_derivative{8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};

// The ring that a step writes holds the step before until then.
constexpr int previous_ring = stencil::next_ring;
// Holds (c dt / h)^2, for the spacing h along x.
constexpr int courant_ring = 2;

// See layer.hpp.
struct LayerShape {
  int cells[2] = {};  // On each side: the same, or 0.
  double peak = 0;    // d dt at the far end.
  double shift = 0;   // alpha dt.
};

struct Medium {
  double axis_weight[3] = {};  // The square of h over this axis's spacing; 0 along a flat axis.
  Box undamped;
  // On each face: sigma dt over the square of the depth in the sponge, in samples.
  double damping[3][2] = {};
  LayerShape layers[3];
  bool has_density = false;

  [[nodiscard]] bool has_layers() const {
    return std::ranges::any_of(layers, [](const LayerShape& l) { return l.peak > 0; });
  }
};

// See stencil/star.hpp.
template <class Number, bool HasDensity = false>
struct Stencil {
  using Real = Number;
  using Cells = std::conditional_t<HasDensity, ScaledCells<Real>, stencil::BoxCells<Real>>;
  static constexpr int radius = reach, mirror_gap = 0;
  static constexpr int around = 1, own = HasDensity ? 3 : 2;

  Real weight[reach], axis_weight[3];
  Real centre;  // With a density, a factor on each sample's own.
  Real damping[3][2];
  int first[3], last[3];  // The undamped samples.

  explicit Stencil(const Medium& medium) {
    double sum = 0;
    for (int k = 0; k < reach; ++k) weight[k] = static_cast<Real>(second_derivative.at(k));
    for (int axis = 0; axis < 3; ++axis) {
      axis_weight[axis] = static_cast<Real>(medium.axis_weight[axis]);
      for (const Real value : weight) sum += 2.0 * value * axis_weight[axis];
      for (int side = 0; side < 2; ++side) {
        damping[axis][side] = static_cast<Real>(medium.damping[axis][side]);
      }
      first[axis] = medium.undamped.low.at(axis);
      last[axis] = medium.undamped.high.at(axis) - 1;
    }
    centre = HasDensity ? 1 : rounded_down(-sum);
  }

  // If rounding left the weights with a positive sum, a uniform pressure would grow.
  static Real rounded_down(double central_weight) {
    const auto nearest = static_cast<Real>(central_weight);
    return nearest > central_weight ? std::nextafter(nearest, -std::numeric_limits<Real>::max())
                                    : nearest;
  }

  SPILLWAY_HD static constexpr int around_ring(int /*i*/) { return stencil::current_ring; }
  SPILLWAY_HD static constexpr int own_ring(int i) {
    return i == 0 ? previous_ring : (i == 1 ? courant_ring : density_ring);
  }

  // The second derivative along an axis, in samples, but for the cell's own term.
  template <class At>
  [[nodiscard]] SPILLWAY_HD Real neighbours(const At& at, int axis) const {
    const auto pair = [&](int k) { return at(0, axis, -k) + at(0, axis, k); };
    Real sum = weight[reach - 1] * pair(reach);
    SPILLWAY_UNROLL
    for (int k = reach - 1; k > 0; --k) sum = std::fma(weight[k - 1], pair(k), sum);
    return sum;
  }

  template <class At>
  [[nodiscard]] SPILLWAY_HD Real across(const At& at) const {
    return std::fma(axis_weight[0], neighbours(at, 0), axis_weight[1] * neighbours(at, 1));
  }

  template <class At, class Own>
  [[nodiscard]] SPILLWAY_HD Real next(Real sideways, const At& at, const Own& cell,
                                      Real kept) const {
    const Real now = at(0, 2, 0), before = cell(0), courant_squared = cell(1);
    Real own_weight = centre;
    if constexpr (HasDensity) own_weight *= cell(2);
    const Real laplacian =
        std::fma(own_weight, now, std::fma(axis_weight[2], neighbours(at, 2), sideways));
    return kept * std::fma(courant_squared, laplacian, std::fma(-kept, before, now + now));
  }

  // exp(-sigma dt) to first order, with sigma growing as the square of the depth.
  [[nodiscard]] SPILLWAY_HD Real taper(int axis, int i) const {
    const bool low = i < first[axis];
    const auto depth = static_cast<Real>(low ? first[axis] - i : std::max(i - last[axis], 0));
    return std::fma(low ? -damping[axis][0] : -damping[axis][1], depth * depth, Real{1});
  }

  SPILLWAY_HD static Real gain(const Rings& rings, int z, int cell) {
    const Real courant_squared = rings[courant_ring].plane<Real>(z)[cell];
    return HasDensity ? courant_squared / pressure_scales<Real>(rings[density_ring], z)[cell]
                      : courant_squared;
  }

  // Both rings start with the initial pressure. From rest, the first step is then half of the usual
  // change.
  [[nodiscard]] Stencil at_step(Index step) const {
    Stencil result = *this;
    if (step != 1) return result;
    result.centre /= 2;
    for (Real& value : result.axis_weight) value /= 2;
    return result;
  }
};

// Returns `use(Stencil)`.
template <class Use>
auto with_stencil(const Medium& medium, bool fp64, const Use& use) {
  return stencil::with_real(fp64, [&](auto zero) {
    using Real = decltype(zero);
    return medium.has_density ? use(Stencil<Real, true>(medium)) : use(Stencil<Real>(medium));
  });
}

}  // namespace spillway::wave
