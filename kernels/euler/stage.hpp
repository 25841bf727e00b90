// One stage of a step: its rings and constants, and what it does to a cell once the fluxes are
// known.
#pragma once

#include <limits>

#include "kernels/common/formula.hpp"
#include "kernels/common/kernels.hpp"
#include "kernels/euler/bounds.hpp"

namespace spillway::euler {

enum class Reconstruction : std::uint8_t { plm, weno5 };

constexpr int radius_of(Reconstruction method) { return method == Reconstruction::plm ? 2 : 3; }
constexpr int stages_of(Reconstruction method) { return method == Reconstruction::plm ? 2 : 3; }

// Stage i reads ring i and writes the next. The last writes the state, in place.
constexpr int state_ring = 0;

// A primitive variable of an inflow that follows a formula of time.
struct TimedInflow {
  int axis, side, variable;
  Formula formula;
};

struct Setup {
  Gas<double> gas;
  Bounds bounds;
  Reconstruction method = Reconstruction::plm;
  bool fp64 = true, has_scalar = false;
  double highest_rate = INFINITY;  // A cell whose signals are faster is a fault.
  std::vector<TimedInflow> timed;
};

template <class ScalarType, Reconstruction Method, std::size_t Fields>
struct Stage {
  using Scalar = ScalarType;
  static constexpr int fields = Fields, radius = radius_of(Method), stages = stages_of(Method);

  Gas<Scalar> gas;
  Bounds bounds;
  RingLap<Scalar> from, start, to;
  bool is_first, is_last, has_gravity;
  Scalar weight, time_step, highest_rate;
  std::array<Scalar, 3> step_per_length;
  FaultLog fault;
  ReductionLog reduction;

  Stage(const Setup& setup, const StageTask& task)
      : gas(setup.gas.as<Scalar>()),
        bounds(setup.bounds),
        from(task.rings.at(task.stage),
             bounds.is_beyond(2, task.planes.begin - radius) ? 0 : task.planes.begin - radius),
        start(task.rings[state_ring], task.planes.begin),
        to(task.rings.at((task.stage + 1) % stages), task.planes.begin),
        is_first(task.stage == 0),
        is_last(task.stage + 1 == stages),
        has_gravity(setup.gas.gravity != std::array<double, 3>{}),
        // The strong-stability-preserving Runge-Kutta methods of Shu and Osher (1988).
        weight((stages == 2 ? std::array{1.0, 0.5, 0.0} : std::array{1.0, 0.25, 2.0 / 3})
                   .at(task.stage)),
        time_step(task.time_step),
        highest_rate(std::min<double>(setup.highest_rate, std::numeric_limits<Scalar>::max())),
        fault(task.fault),
        reduction(task.reduction) {
    for (int axis = 0; axis < 3; ++axis) {
      step_per_length.at(axis) = task.time_step * setup.gas.per_length.at(axis);
    }
    // The time of the state that the stage reads.
    const double time = task.time + std::array{0.0, 1.0, 0.5}.at(task.stage) * task.time_step;
    for (const auto& [axis, side, variable, formula] : setup.timed)
      bounds.inflow.at(axis).at(side).at(variable) = formula.at_time(time)(0, 0, 0);
  }

  // Adds what enters a cell along one axis, less what leaves it. Axes go in the order x, y, z.
  template <class Real>
  [[nodiscard]] SPILLWAY_HD Real with_fluxes(Real change, int axis, Real low, Real high) const {
    return fused(Real(step_per_length[axis]), low - high, change);
  }

  // From the stage's own input and the step's. Only their difference is weighted, so a state that
  // does not change keeps its bits, and a weight's rounding cannot leak mass.
  template <class Real>
  [[nodiscard]] SPILLWAY_HD Conserved<Real, Fields> updated(const Conserved<Real, Fields>& own,
                                                            const Conserved<Real, Fields>& first,
                                                            Conserved<Real, Fields> change) const {
    if (has_gravity) {
      SPILLWAY_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const Real gain = time_step * gas.gravity[axis];
        const int momentum = field::momentum + axis;
        change[momentum] = fused(gain, own[field::density], change[momentum]);
        change[field::energy] = fused(gain, own[momentum], change[field::energy]);
      }
    }
    SPILLWAY_UNROLL
    for (int f = 0; f < fields; ++f) {
      change[f] = fused(Real(weight), own[f] - first[f] + change[f], first[f]);
    }
    return change;
  }

  // The signal rate of a cell at the end of a step, or -1 if the run cannot go on from it.
  template <class Real>
  [[nodiscard]] SPILLWAY_HD Real checked_rate(const Conserved<Real, Fields>& u) const {
    const Primitive<Real, Fields> w = to_primitive(gas, u);
    const Real rate = signal_rate(gas, w);
    auto is_sound = is_positive(w) && rate < Real(highest_rate);
    if constexpr (Fields == field::with_scalar) {
      is_sound = is_sound && magnitude(w[field::scalar]) < Real(INFINITY);
    }
    return choose(is_sound, rate, Real(-1));
  }

  [[nodiscard]] SPILLWAY_HD bool counts_fallbacks(int z) const {
    return reduction.owned.begin <= z && z < reduction.owned.end;
  }
};

// A cell of a plane, or of any array with `stride` values from one field to the next.
template <std::size_t N, class Scalar>
SPILLWAY_HD std::array<Scalar, N> read_cell(const Scalar* from, int stride) {
  std::array<Scalar, N> cell;
  SPILLWAY_UNROLL
  for (int f = 0; f < int{N}; ++f) cell[f] = from[f * stride];
  return cell;
}

template <std::size_t N, class Scalar>
SPILLWAY_HD void write_cell(const std::array<Scalar, N>& cell, Scalar* to, int stride) {
  SPILLWAY_UNROLL
  for (int f = 0; f < int{N}; ++f) to[f * stride] = cell[f];
}

}  // namespace spillway::euler
