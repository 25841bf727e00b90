// Faces and forces that follow a formula of time. Before each step, a small kernel renews what the
// links of such a face add to their populations.
#pragma once

#include <bit>
#include <vector>

#include "kernels/common/formula.hpp"
#include "kernels/common/noise.hpp"
#include "kernels/lbm/boundary_cell.hpp"

namespace spillway::lbm {

// Rounding to nearest loses any change of less than half a count, so a fixed16 flow that develops
// slowly would freeze. This share of a count is added to all momenta in a step, and makes them
// round up or down in proportion. Each value comes four times, 8 steps apart, with the signs + - -
// +. So it neither moves the fluid nor rings long sound waves. A shorter wait would bias the
// stress.
inline float momentum_dither(Index step, int axis) {
  constexpr std::uint64_t repeats = 8 | 16;
  const auto turn = static_cast<std::uint64_t>(step);
  const float share = Noise(static_cast<Index>(turn & ~repeats), 0, axis).noise<OneLane<float>>(0);
  return std::has_single_bit(turn & repeats) ? -share : share;
}

// Where, in cells, an open face across `axis` sets the pressure for a link: beside the cell whose
// image the link comes from.
SPILLWAY_HD std::array<double, 3> open_link_point(Extent cells, const int* cell, int link,
                                                  int axis) {
  const Direction c = direction(link);
  const int step[3] = {c.x, c.y, c.z};
  std::array<double, 3> at{};
  for (int a = 0; a < 3; ++a) {
    const int next = cell[a] + step[a];
    at[a] = a == axis ? next - step[a] / 2.0 : (next == wrap(next, cells[a]) ? next : cell[a]);
  }
  return at;
}

struct TimedFace {
  int face = 0;  // Twice the axis, plus the side.
  bool is_pressure = false;
  Formula value[3];  // A velocity, or a pressure in the first.
  double scale = 1;  // To the lattice's units.
  // The ambient pressure at the first cell's centre, and its rise from one cell to the next.
  double ambient = 0, rise[3] = {};
};

struct RenewPushes {
  TimedFace timed;  // At one time.
  unsigned number;  // Among the timed faces, from 1.
  Placing placing;
  Extent cells;
  BoundaryList list;

  SPILLWAY_HD void operator()(Index item) const {
    BoundaryCell& cell = list[item];
    const int axis = timed.face / 2;
    if ((cell.timed_faces >> timed_face_bits * axis & most_timed_faces) != number) return;
    const int home[3] = {cell.x, cell.y, wrap(cell.z, cells.z)};
    for (int link = 0; link < links; ++link) {
      const Direction c = direction(link);
      const int step[3] = {c.x, c.y, c.z};
      if ((cell.timed_links >> link & 1) == 0 || step[axis] != 2 * (timed.face % 2) - 1) continue;
      // A link that crosses two faces belongs to the wall, if one of them is a wall.
      if (((cell.walls >> link & 1) == 0) != timed.is_pressure) continue;
      double push = 0;
      if (timed.is_pressure) {
        const std::array at = open_link_point(cells, home, link, axis);
        push = 2 * (placing.value(timed.value[0], at[0], at[1], at[2]) - timed.ambient);
        for (int a = 0; a < 3; ++a) push -= 2 * timed.rise[a] * at[a];
      }
      for (int a = 0; a < 3; ++a) {
        if (timed.is_pressure || step[a] == 0) continue;
        push -= 6 * step[a] *
                placing.value(timed.value[a], home[0] + c.x / 2.0, home[1] + c.y / 2.0,
                              home[2] + c.z / 2.0);
      }
      cell.push[link] = static_cast<float>(link_weight(link) * timed.scale * push);
    }
  }
};

struct TimedValues {
  std::vector<TimedFace> faces;
  Placing placing;
  // The components of the acceleration that depend on time, each with its axis.
  std::vector<std::pair<int, Formula>> acceleration;
  double per_acceleration = 1;
  bool is_dithered = false;  // Only in fixed16; see `momentum_dither`.

  // The stored momentum leads by half a step, so this is the force of the middle of the step.
  void set_force(const StageTask& task, Lattice& lattice) const {
    for (const auto& [axis, formula] : acceleration) {
      const double force =
          per_acceleration * formula.at_time(task.time + task.time_step / 2)(0, 0, 0);
      lattice.fluid64.force[axis] = force;
      lattice.fluid32.force[axis] = static_cast<float>(force);
    }
    for (int a = 0; a < 3 && is_dithered; ++a)
      lattice.fluid32.force[a] += lattice.quanta.momentum.size() * momentum_dither(task.step, a);
  }

  // A pressure is that of the state which streams, and a wall is met half a step later.
  template <class Loop>
  void renew_pushes(const StageTask& task, const Lattice& lattice, const Loop& loop) const {
    const BoundaryList list(lattice, task.items);
    for (unsigned number = 0; TimedFace face : faces) {
      for (Formula& value : face.value)
        value = value.at_time(task.time + (face.is_pressure ? 0 : task.time_step / 2));
      loop({face, ++number, placing, lattice.cells, list}, list.size());
    }
  }
};

}  // namespace spillway::lbm
