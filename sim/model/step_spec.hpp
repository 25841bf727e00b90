// What a time step reads and writes, which is all that the schedule knows of it.
#pragma once

#include <algorithm>

#include "sim/model/field_views.hpp"

namespace spillway {

// Names one of the stages of a physics.
struct StageCall {
  int physics = 0, index = 0;
};

// A part of a time step that takes the planes in one go.
struct Stage {
  FieldIds reads_around;  // Within the stencil's radius.
  FieldIds reads_own;     // At the cell itself.
  FieldIds writes;
  // `StepSpec::append` sets these. They run in order, on the same planes.
  std::vector<StageCall> calls;
};

// Two fields that trade places after each step. The first holds state.
struct Swap {
  FieldId current, next;
};

// The fields that a physics hands to its kernels. The kernels name the places in `rings`.
struct Binding {
  std::array<FieldId, max_rings> rings;
  FieldId sparse;

  [[nodiscard]] Rings bind(const FieldViews& views) const {
    Rings bound;
    std::ranges::transform(rings, bound.begin(), [&](FieldId id) { return views[id]; });
    return bound;
  }
};

// One physics' part of the step.
struct PhysicsSpec {
  int radius = 1;
  Binding binding;
  std::vector<Stage> stages;
  std::vector<Swap> swaps;
  // Whether its first stage joins the one before, so that it adds nothing to the depth of a sweep.
  // It may then use that stage's results only at the cell itself.
  bool joins_last_stage = false;
};

// The stages of every physics, in the order in which they run.
class StepSpec {
 public:
  int radius = 0;  // The largest.
  std::vector<Stage> stages;
  std::vector<Swap> swaps;
  std::vector<Binding> bindings;  // One for each physics.
  // The swaps with a scratch field. After an odd number of steps, the state is copied back from it.
  std::vector<Swap> scratch_swaps;

  void append(const PhysicsSpec& part, const FieldSet& fields);

  [[nodiscard]] int stages_in(int steps) const { return steps * static_cast<int>(stages.size()); }
  [[nodiscard]] int ghosts_for(int steps) const { return stages_in(steps) * radius; }
  [[nodiscard]] bool copies_back(int steps) const {
    return steps % 2 == 1 && !scratch_swaps.empty();
  }

  // How many of the first planes that a stage writes are read by later ones across a periodic end.
  [[nodiscard]] int wrap_planes() const { return oldest_read_ * radius; }

  // The field whose memory holds `id` after some swaps.
  [[nodiscard]] FieldId holder(FieldId id, int swaps_done) const {
    for (const Swap& swap : swaps) {
      if (swaps_done % 2 == 1 && id == swap.current) return swap.next;
      if (swaps_done % 2 == 1 && id == swap.next) return swap.current;
    }
    return id;
  }

  // The same for the state at the end of a pass, once it has been copied back.
  [[nodiscard]] FieldId last_holder(FieldId id, int steps) const {
    return std::ranges::count(scratch_swaps, id, &Swap::current) > 0 ? id : holder(id, steps);
  }

 private:
  [[nodiscard]] int stages_since_write(FieldId id, int stage) const;

  // The most stages between a write and a read of it, plus one if that reads its neighbours.
  int oldest_read_ = 2;
};

}  // namespace spillway
