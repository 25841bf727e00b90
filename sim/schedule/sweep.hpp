// How a rank's planes pass through the device.
#pragma once

#include <string_view>

#include "sim/model/options.hpp"
#include "sim/schedule/homes.hpp"

namespace spillway {

// All that the planner and the schedule know of the place where planes live.
struct StoreTraits {
  std::string_view name;
  // Only a window of planes is on the device at a time. The rest takes host memory.
  bool has_window = false;
  // The window holds copies of the planes. Otherwise kernels address them where they live.
  bool window_is_copy = false;
  // Planes migrate in pages of this size, if it is not zero.
  Index page_bytes = 0;
  Prefetch prefetch = Prefetch::progressive;  // Of such pages.
  // The most slabs that it can fetch ahead of the one being computed.
  int longest_lead = 1;
};

struct Sweep {
  StoreTraits store;
  int slab = 1;   // Planes that enter at a time.
  int depth = 1;  // The most steps in a pass.
  int lead = 1;   // Slabs that are fetched ahead of the one being computed.

  // Time steps computed by one kernel launch. The states in between are never stored, so steps are
  // fused only where no output needs them.
  int fused_steps = 1;

  // Whether a lone rank wraps round a periodic grid, in place of computing its ghosts. Each stage
  // then covers the grid once, starting a radius further on than the stage before. It saves its
  // first planes, the wrap planes, and loads them when it comes round to them again.
  bool wraps = false;

  // Whether sparse fields pass through the window too, which needs one that holds copies. What a
  // stage writes into their items then lasts only to the end of the pass.
  bool streams_sparse = false;

  // With `wraps`, whether there are several ranks. Each then sends the planes that it saved, the
  // seam, to the rank below, and loads those of the rank above. It takes low ghosts for its first
  // stage, but no plane is computed twice. Seams wait in host memory.
  bool has_seams = false;

  Homes homes;

  [[nodiscard]] bool wraps_alone() const { return wraps && !has_seams; }

  // See `Partition`. Seams move work from the first rank of a closed axis to the last, and this
  // moves it back.
  [[nodiscard]] int lean(const Problem& problem) const {
    return has_seams && !problem.periodic[2] ? ghosts(problem.step) / 2 : 0;
  }

  // On each side of a rank's planes. If it wraps alone, only the shortest passes use them.
  [[nodiscard]] int ghosts(const StepSpec& step) const {
    return wraps_alone() ? step.wrap_planes() * fused_steps : step.ghosts_for(depth);
  }

  // The wrap planes that one stage of the step saves in a pass.
  [[nodiscard]] int wrap_slots(const StepSpec& step) const {
    return wraps ? depth * step.wrap_planes() : 0;
  }

  // Of all stages.
  [[nodiscard]] Index wrap_bytes(const Problem& problem) const {
    Index plane_bytes = 0;
    for (const Stage& stage : problem.step.stages) {
      for (const FieldId id : problem.dense_writes(stage)) plane_bytes += problem.plane_bytes(id);
    }
    return wrap_slots(problem.step) * plane_bytes;
  }

  // Seams travel in up to this many pieces.
  static constexpr int seam_pieces = 32;

  // Fused steps read further back than single ones, so a single step that follows them must trail
  // by more. A pass has room for this many such changes.
  [[nodiscard]] int fused_runs(int steps) const {
    // In a pass that wraps, the first kernel must not reach beyond the rank's own planes.
    return fused_steps > 1 && steps >= (wraps ? 2 : 1) * fused_steps ? 2 + steps / 16 : 0;
  }

  // The most steps of a pass that are fused. Groups of an even size come in pairs, so that fields
  // end up where single steps would leave them.
  [[nodiscard]] int fused_count(int steps) const {
    const int unit = fused_steps * (2 - fused_steps % 2);
    return fused_runs(steps) > 0 ? steps / unit * unit : 0;
  }

  // The planes that the `fused_runs` add to the trail.
  [[nodiscard]] int most_delay(const StepSpec& step, int steps) const {
    return fused_runs(steps) * (fused_steps - 1) * step.radius;
  }

  // A pass of a multiple of this many steps can fuse them all, and needs no copy at its end.
  [[nodiscard]] int period(const StepSpec& step) const {
    return fused_steps * (step.copies_back(1) ? 2 : 1);
  }

  // The planes between the oldest that a pass still reads and the newest slab.
  [[nodiscard]] int trail(const StepSpec& step, int steps) const {
    const int copy = step.copies_back(steps) ? 1 : 0;
    return (step.stages_in(steps) + copy + 1) * step.radius + most_delay(step, steps);
  }

  // How many planes of a field are on the device at once, on a rank that stores `stored` of them.
  [[nodiscard]] int slots(const StepSpec& step, FieldKind kind, int stored) const {
    if (kind == FieldKind::sparse ? !streams_sparse
                                  : kind != FieldKind::scratch && !store.has_window)
      return stored;
    // One slab is computed while one leaves and `lead` arrive.
    const Index slabs = kind == FieldKind::scratch ? 1 : lead + 2;
    const Index window = slabs * slab + trail(step, depth);
    return static_cast<int>(wraps ? window : std::min<Index>(stored, window));
  }
};

}  // namespace spillway
