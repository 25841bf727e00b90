// What outputs and monitors read from a cell.
#pragma once

#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

struct CellFlow {
  bool solid = true;
  float rho = 0;  // The departure from 1.
  float velocity[3] = {};
};

// One plane of the state. `mask` is null if the lattice has no solids.
struct FlowPlane {
  const float* moments;
  const MaskByte* mask;
  Index area;
  Fluid fluid;

  // Rings keep stale values in solid cells, so those read as zero.
  [[nodiscard]] SPILLWAY_HD CellFlow at(Index cell) const {
    if (mask != nullptr && (mask[cell] & own_bit) != 0) return {};
    CellFlow flow{.solid = false, .rho = moments[cell]};
    const float inverse = 1.0F / (1.0F + flow.rho);
    SPILLWAY_UNROLL
    for (int a = 0; a < 3; ++a) {
      flow.velocity[a] = (moments[(1 + a) * area + cell] - 0.5F * fluid.force[a]) * inverse;
    }
    return flow;
  }
};

struct FlowSums {
  double rho = 0;
  double velocity[3] = {};
  double speed_squared = 0;
  double peak_speed_squared = 0;

  SPILLWAY_HD void merge(const FlowSums& other) {
    rho += other.rho;
    for (int a = 0; a < 3; ++a) velocity[a] += other.velocity[a];
    speed_squared += other.speed_squared;
    peak_speed_squared = other.peak_speed_squared > peak_speed_squared ? other.peak_speed_squared
                                                                       : peak_speed_squared;
  }
};

// The cells, as plane_sums.hpp takes them.
struct FlowCells {
  using Record = FlowSums;

  struct Plane {
    FlowPlane flow;

    SPILLWAY_HD FlowSums operator()(Index cell) const {
      const CellFlow c = flow.at(cell);
      const float* u = c.velocity;
      const double squared = fused(u[0], u[0], fused(u[1], u[1], u[2] * u[2]));
      return {c.rho, {u[0], u[1], u[2]}, squared, squared};
    }
  };

  Lattice lattice;
  RingView state, mask;

  FlowCells(const Lattice& box, const SumTask& task)
      : lattice(box), state(task.rings[current_ring]), mask(task.rings[mask_ring]) {}

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const {
    return {{state.plane<float>(z), lattice.has_solids ? mask.plane<MaskByte>(z) : nullptr,
             lattice.cells.area(), lattice.fluid}};
  }
};

}  // namespace spillway::lbm
