// The geometry of one pass: which planes each slab fetches, computes and releases.
#pragma once

#include "sim/schedule/sweep.hpp"

namespace spillway {

// The stages of a pass are numbered from 1, through all its steps. Stage n of a slab trails the
// slab's fetch by n stencil radii, so its inputs are always ready.
class Wavefront {
 public:
  // `stored` is `owned` with the ghosts that `steps` need.
  Wavefront(const StepSpec& step, const Sweep& sweep, int steps, PlaneRange owned,
            PlaneRange stored)
      : owned_(owned),
        stored_(stored),
        radius_(step.radius),
        widest_(sweep.fused_runs(steps) > 0 ? sweep.fused_steps * radius_ : radius_),
        most_delay_(sweep.most_delay(step, steps)),
        slab_(sweep.slab),
        stages_(step.stages_in(steps)),
        lag_(sweep.trail(step, steps) - radius_),
        wrap_(sweep.wraps && step.ghosts_for(steps) >= step.wrap_planes() ? step.wrap_planes()
                                                                          : 0) {
    // With no window, the last slab runs every stage to the end. A window drains slab by slab
    // instead, so that its last download is short.
    const int end = sweep.store.has_window ? std::max(stored.end, owned.end + lag_) : stored.end;
    slabs_ = owned.empty() ? 0 : divide_up(end - stored.begin, slab_);
  }

  [[nodiscard]] int slabs() const { return slabs_; }
  [[nodiscard]] int stages() const { return stages_; }
  [[nodiscard]] bool wraps() const { return wrap_ > 0; }

  // Beyond its last plane, a pass that wraps needs only the constants that the last stage reads.
  [[nodiscard]] PlaneRange fetched(int slab) const {
    return trailing(
        slab, 0,
        {stored_.begin, wraps() ? std::min(owned_.end + widest_, stored_.end) : stored_.end});
  }

  // Each stage leaves the outermost ghosts behind. Stage 0 is the fetched state, and the one after
  // the last is the copy that ends an odd pass. `delay` adds to the radii by which it trails.
  [[nodiscard]] PlaneRange computed(int slab, int stage, int delay = 0) const {
    PlaneRange limits = valid(stage);
    if (wraps() && stored_.end > owned_.end) limits.end = owned_.end - reach(stage);
    return trailing(slab, (stage + delay) * radius_, limits);
  }

  // The planes that a stage saves at its low end, or loads beyond its high one, for a kernel
  // that takes `next_steps` at once.
  [[nodiscard]] PlaneRange wrap_planes(int stage, bool loads, int next_steps = 1) const {
    if (loads ? stored_.end == owned_.end : stored_.begin == owned_.begin) return {};
    const int begin = (loads ? owned_.end : owned_.begin) - reach(stage);
    return {begin, begin + std::min(wrap_ * next_steps, 2 * reach(stage))};
  }

  // The slabs by whose ends all of those are saved, and none is loaded yet.
  [[nodiscard]] PlaneRange slabs_between_ends() const {
    return {(owned_.begin + reach(0) + most_delay_ - 1 - stored_.begin) / slab_,
            (owned_.end - reach(0) + 2 * radius_ - stored_.begin) / slab_};
  }

  // Owned planes that reach the end of the pass.
  [[nodiscard]] PlaneRange finished(int slab) const { return trailing(slab, lag_, owned_); }

  // Planes that the pass will not touch again.
  [[nodiscard]] PlaneRange retired(int slab) const {
    return trailing(slab, lag_ + radius_, stored_);
  }

  // Those of `limits` that lie `lag` planes behind a slab.
  [[nodiscard]] PlaneRange trailing(int slab, int lag, PlaneRange limits) const {
    const int begin = stored_.begin + slab * slab_ - lag;
    return PlaneRange{begin, slab + 1 == slabs_ ? limits.end : begin + slab_}.within(limits);
  }

 private:
  [[nodiscard]] int reach(int stage) const { return std::max(stages_ - stage, 0) * radius_; }
  [[nodiscard]] PlaneRange valid(int stage) const {
    return owned_.widened(reach(stage)).within(stored_);
  }

  PlaneRange owned_, stored_;
  int radius_, widest_;  // The second is the furthest that one kernel reads.
  int most_delay_, slab_, stages_, lag_, wrap_;
  int slabs_ = 0;
};

}  // namespace spillway
