// What the engine must know of a run's physics to plan it.
#pragma once

#include <limits>

#include "io/base/grid.hpp"
#include "sim/comm/partition.hpp"
#include "sim/model/packing.hpp"
#include "sim/model/scheme.hpp"

namespace spillway {

constexpr Index never = std::numeric_limits<Index>::max();

// How the time step follows the state. The kernels then keep a `StepReduction` of each step.
struct Pacing {
  static constexpr int longest_interval = 16;  // In steps.

  double courant = 0.5;   // The share of the stability limit at which an interval starts.
  double least_rate = 0;  // Of signals that enter through the faces.
  bool is_fixed = false;  // The user has set the step, and the kernels hold the state to it.
};

struct Problem {
  Grid grid;
  // The user's part of the grid, if the solver has added cells around it. Outputs show only this.
  std::optional<Box> shown;
  std::array<bool, 3> periodic{};
  Scheme scheme;
  double time_step = 1;  // With `pacing`, only an estimate unless that is fixed.

  Index sum_bytes = 0;  // Of one plane's record from `Kernels::sum`.

  // Upper limits on the side data: so much for each plane, and so much more on any rank.
  Index side_bytes_per_plane = 0, side_bytes_extra = 0;

  Index longest_pass = never;  // In steps.

  // The least memory traffic of one cell's step, and the share of the copy bandwidth that the
  // kernels reach on an H100. They give the speed on a card that is only named.
  double bytes_per_update = 1, share_of_limit = 1;
  // Of one cell's step. They bound its speed on a card that has few FP64 units.
  double fp64_instructions = 0;

  // Likewise for kernels that take several steps at once: how many, and how much faster that is.
  int leap = 1;
  double fused_gain = 1;

  std::optional<Pacing> pacing;
  const Packing* packing = nullptr;

  [[nodiscard]] Box shown_box() const { return shown.value_or(Box::whole(grid.cells)); }
  [[nodiscard]] Grid shown_grid() const {
    const Box box = shown_box();
    Grid part{box.extent(), grid.spacing, grid.origin};
    for (int a = 0; a < 3; ++a) part.origin.at(a) += box.low.at(a) * grid.spacing.at(a);
    return part;
  }

  [[nodiscard]] Partition partition(int ranks) const { return {grid.cells.z, periodic[2], ranks}; }
  [[nodiscard]] Index plane_bytes(FieldKind holds) const {
    Index bytes = 0;
    for (const int ring : scheme.rings_holding(holds))
      bytes += scheme.rings[ring].plane_bytes(grid.cells.area());
    return bytes;
  }
  [[nodiscard]] Index kept_plane_bytes() const {
    return plane_bytes(FieldKind::state) + plane_bytes(FieldKind::constant);
  }
  [[nodiscard]] Index state_bytes() const { return grid.cells.z * kept_plane_bytes(); }
};

}  // namespace spillway
