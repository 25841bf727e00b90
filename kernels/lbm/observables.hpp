// What outputs and monitors read from a cell.
#pragma once

#include "kernels/lbm/extrapolation.hpp"
#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

template <class Real>
struct CellFlow {
  bool solid = true;
  Real rho = 0;  // The departure from 1.
  Real velocity[3] = {};
};

template <class Real>
SPILLWAY_HD CellFlow<Real> flow_of(const Moments<Real>& m, const Lattice& lattice) {
  const Real* force = lattice.fluid<Real>().force;
  const Real inverse = reciprocal(1 + m.rho);
  return {false,
          m.rho,
          {(m.x - force[0] / 2) * inverse, (m.y - force[1] / 2) * inverse,
           (m.z - force[2] / 2) * inverse}};
}

// One plane of the state.
template <class Storage>
struct FlowPlane {
  using Real = typename Storage::Real;

  const Lattice* lattice;
  const typename Storage::Word* words;
  const MaskByte* mask;                     // Null if the lattice has none.
  const std::byte* temperatures = nullptr;  // Null unless it is to allow for buoyancy.
  Index area;

  SPILLWAY_HD FlowPlane(const Lattice& box, const RingView& state, const RingView& masks, int z,
                        Index cells, const RingView& heat = {})
      : lattice(&box),
        words(state.plane<typename Storage::Word>(z)),
        mask(box.has_mask ? masks.plane<MaskByte>(z) : nullptr),
        temperatures(heat.data != nullptr ? heat.plane(z) : nullptr),
        area(cells) {}

  [[nodiscard]] SPILLWAY_HD Moments<Real> moments(Index cell) const {
    return load_cell<Storage>(words + cell, area, lattice->quanta);
  }

  // Rings keep stale values in solid cells, so those read as zero.
  [[nodiscard]] SPILLWAY_HD CellFlow<Real> at(Index cell) const {
    if (mask != nullptr && (mask[cell] & own_bit) != 0) return {};
    CellFlow<Real> flow = flow_of(moments(cell), *lattice);
    if (temperatures == nullptr) return flow;
    const Buoyancy& buoyancy = lattice->buoyancy;
    const auto temperature = buoyancy.has_fp64_temperatures
                                 ? Real(reinterpret_cast<const double*>(temperatures)[cell])
                                 : Real(reinterpret_cast<const float*>(temperatures)[cell]);
    SPILLWAY_UNROLL
    for (int a = 0; a < 3; ++a)
      flow.velocity[a] -= buoyancy.force(a, temperature) / (2 * (1 + flow.rho));
    return flow;
  }
};

// The averages ring holds the mean of each velocity component and of the density's departure, and
// then the variance of each.
constexpr int averaged_values = 4;

// Welford's update of plane z with the sample numbered `count`, from 1.
template <class Storage>
SPILLWAY_HD void add_sample(const Step& step, const RingView& averages, Index count, int z,
                            Index cell) {
  const Index area = step.lattice.cells.area();
  const auto flow = FlowPlane<Storage>(step.lattice, step.out, step.mask, z, area).at(cell);
  const float weight = 1.0F / static_cast<float>(count);
  SPILLWAY_UNROLL
  for (int k = 0; k < averaged_values; ++k) {
    float& mean = averages.plane<float>(z)[k * area + cell];
    float& variance = averages.plane<float>(z)[(averaged_values + k) * area + cell];
    const auto value = static_cast<float>(k < 3 ? flow.velocity[k % 3] : flow.rho);
    const float change = count == 1 ? 0 : value - mean;
    mean = count == 1 ? value : fused(weight, change, mean);
    variance = count == 1 ? 0 : fused(weight, fused(change, value - mean, -variance), variance);
  }
}

struct FlowSums {
  double rho = 0;
  double velocity[3] = {};
  double speed_squared = 0;
  double peak_speed_squared = 0;
  double jump_squared = 0;  // Of the density, from the earlier one.

  SPILLWAY_HD void merge(const FlowSums& other) {
    rho += other.rho;
    for (int a = 0; a < 3; ++a) velocity[a] += other.velocity[a];
    speed_squared += other.speed_squared;
    jump_squared += other.jump_squared;
    peak_speed_squared = other.peak_speed_squared > peak_speed_squared ? other.peak_speed_squared
                                                                       : peak_speed_squared;
  }
};

// `earlier` is null unless the flow is extrapolated.
template <class Real>
SPILLWAY_HD FlowSums sums_of(const CellFlow<Real>& c, const Real* earlier, Index place) {
  const auto* u = c.velocity;
  const double squared = fused(u[0], u[0], fused(u[1], u[1], u[2] * u[2]));
  const double jump = earlier == nullptr ? 0 : c.rho - earlier[place];
  return {c.rho, {u[0], u[1], u[2]}, squared, squared, jump * jump};
}

// What the sums read, in either layout.
struct SummedRings {
  using Record = FlowSums;

  Lattice lattice;
  RingView state, mask, earlier, temperature;

  SummedRings(const Lattice& box, const SumTask& task)
      : lattice(box),
        state(task.rings[current_ring]),
        mask(task.rings[mask_ring]),
        earlier(task.rings[earlier_ring]),
        temperature(task.rings[temperature_ring]) {}

  template <class Real>
  [[nodiscard]] SPILLWAY_HD const Real* earlier_plane(int z) const {
    return lattice.is_extrapolated ? earlier.plane<Real>(z) : nullptr;
  }
};

// The cells, as plane_sums.hpp takes them.
template <class Storage>
struct FlowCells : SummedRings {
  using SummedRings::SummedRings;
  using Real = typename Storage::Real;

  struct Plane {
    FlowPlane<Storage> flow;
    const Real* earlier;

    SPILLWAY_HD FlowSums operator()(Index cell) const {
      return sums_of(flow.at(cell), earlier, cell);
    }
  };

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const {
    return {{lattice, state, mask, z, lattice.cells.area(), temperature}, earlier_plane<Real>(z)};
  }
};

}  // namespace spillway::lbm
