// What the monitor reads from the gas.
#pragma once

#include "kernels/euler/stage.hpp"

namespace spillway::euler {

struct Totals {
  Conserved<double, field::with_scalar> sum{};
  double kinetic_energy = 0;
  double least_density = INFINITY, least_pressure = INFINITY;
  double highest_rate = 0;

  SPILLWAY_HD void merge(const Totals& other) {
    SPILLWAY_UNROLL
    for (int f = 0; f < field::with_scalar; ++f) sum[f] += other.sum[f];
    kinetic_energy += other.kinetic_energy;
    least_density = lesser(least_density, other.least_density);
    least_pressure = lesser(least_pressure, other.least_pressure);
    highest_rate = greater(highest_rate, other.highest_rate);
  }
};

// The state's cells, as plane_sums.hpp takes them.
template <class Scalar>
struct GasCells {
  using Record = Totals;

  struct Plane {
    const GasCells* all;
    const Scalar* values;

    SPILLWAY_HD Totals operator()(Index cell) const {
      const auto u = read_cell<field::without_scalar>(values + cell, all->area);
      const auto w = to_primitive(all->gas, u);
      const Scalar scalar = all->has_scalar ? values[field::scalar * all->area + cell] : 0;
      return {{u[0], u[1], u[2], u[3], u[4], scalar},
              dot(u, w) / 2,
              w[field::density],
              w[field::pressure],
              signal_rate(all->gas, w)};
    }
  };

  Gas<Scalar> gas;
  RingView ring;
  int area;
  bool has_scalar;

  GasCells(const Setup& setup, const SumTask& task)
      : gas(setup.gas.as<Scalar>()),
        ring(task.rings[state_ring]),
        area(static_cast<int>(setup.bounds.cells.area())),
        has_scalar(setup.has_scalar) {}

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const { return {this, ring.plane<Scalar>(z)}; }
};

}  // namespace spillway::euler
