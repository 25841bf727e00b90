// The part of a model that is plain data. The planner and the schedule need nothing more.
#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "io/base/grid.hpp"
#include "sim/comm/partition.hpp"
#include "sim/model/packing.hpp"
#include "sim/model/step_spec.hpp"

namespace spillway {

constexpr Index never = std::numeric_limits<Index>::max();
constexpr Index max_steps = 1'000'000'000'000;

// How the time step follows the state. The kernels then keep a `StepReduction` for each step.
struct CflRule {
  static constexpr int longest_interval = 16;  // In steps.

  double courant = 0.5;   // The share of the stability limit at which an interval starts.
  double least_rate = 0;  // Of signals that enter through the faces.
  bool is_fixed = false;  // The user has set the step, and the kernels hold the state to it.
};

// What one cell's step costs. It gives the speed on a card that is only named.
struct UpdateCost {
  double bytes = 1;              // The least memory traffic.
  double share_of_limit = 1;     // Of the copy bandwidth, which the kernels reach on an H100.
  double fp64_instructions = 0;  // These bound the speed on a card that has few FP64 units.
  // A kernel that takes several steps at once.
  struct Fused {
    int steps = 1;
    double gain = 1;  // In speed, apart from the start of each tile column.
    int longest_column = 1;
  } fused{};
};

struct Problem {
  Grid grid;
  // The user's part of the grid, if the model has added cells around it. Outputs show only this.
  std::optional<Box> shown;
  std::array<bool, 3> periodic{};

  FieldSet fields;
  StepSpec step;
  std::shared_ptr<const Packing> packing;
  Index sum_bytes = 0;  // The largest record that `Kernels::sum` writes for a plane.

  // The fields that a fault can name. Kernels add the grid's volume to its cell for each place in
  // this list.
  std::vector<std::string> fault_names;

  double time_step = 1;  // With `cfl`, only an estimate unless that is fixed.
  std::optional<CflRule> cfl;
  Index longest_pass = never;  // In steps.
  // Records are delivered at each multiple of this step before the next is taken, so an observer
  // may then change what kernels read.
  Index feedback_every = never;

  UpdateCost cost;
  Index observer_device_bytes = 0;  // What the model's own observers keep on the device.

  [[nodiscard]] Box shown_box() const { return shown.value_or(Box::whole(grid.cells)); }
  [[nodiscard]] Grid shown_grid() const {
    const Box box = shown_box();
    Grid part{box.extent(), grid.spacing, grid.origin, grid.axes};
    for (int a = 0; a < 3; ++a) part.origin.at(a) += box.low.at(a) * grid.spacing.at(a);
    return part;
  }

  [[nodiscard]] Partition partition(int ranks) const { return {grid.cells.z, periodic[2], ranks}; }

  [[nodiscard]] Index plane_bytes(FieldId id) const {
    return fields[id].plane_bytes(grid.cells.area());
  }
  [[nodiscard]] Index plane_bytes(FieldKind kind) const {
    Index bytes = 0;
    for (const FieldId id : fields.of_kind(kind)) bytes += plane_bytes(id);
    return bytes;
  }
  [[nodiscard]] Index persistent_plane_bytes() const {
    return plane_bytes(FieldKind::state) + plane_bytes(FieldKind::constant);
  }
  // The most that the sparse fields take, on a rank that stores so many planes.
  [[nodiscard]] Index sparse_bytes(int planes) const {
    Index bytes = 0;
    for (const FieldId id : fields.of_kind(FieldKind::sparse))
      bytes += fields[id].most_bytes.in_all(planes);
    return bytes;
  }
  [[nodiscard]] Index end_bytes() const {
    Index bytes = 0;
    for (const FieldId id : fields.of_kind(FieldKind::ends))
      bytes += (grid.cells.z - fields[id].gap.size()) * plane_bytes(id);
    return bytes;
  }
  [[nodiscard]] Index state_bytes() const {
    return grid.cells.z * persistent_plane_bytes() + end_bytes();
  }

  // The dense state, and a checksum for each plane of each field.
  [[nodiscard]] Index checkpoint_bytes() const {
    const Index dense = grid.cells.area() * fields.cell_bytes(fields.of_kind(FieldKind::state));
    return grid.cells.z * (packing ? dense : plane_bytes(FieldKind::state)) + end_bytes() +
           grid.cells.z * std::ssize(fields.persistent()) * Index{sizeof(std::uint64_t)};
  }

  // The dense fields that a stage writes.
  [[nodiscard]] FieldIds dense_writes(const Stage& stage) const {
    FieldIds ids = stage.writes;
    std::erase_if(ids, [&](FieldId id) { return fields[id].kind == FieldKind::sparse; });
    return ids;
  }
};

}  // namespace spillway
