// The geometry of one pass: which planes each slab fetches, computes and releases.
#pragma once

#include "sim/engine/scheme.hpp"

namespace spillway {

enum class Mode : std::uint8_t { resident, streamed, unified };

// How a rank's planes pass through the device.
struct Sweep {
  Mode mode = Mode::resident;
  int slab = 1;   // Planes that enter at a time.
  int depth = 1;  // The most steps in a pass.
  int lead = 1;   // Slabs that are fetched ahead of the one being computed.
  int leap = 1;   // The steps that a level takes, where no observer needs those in between.

  // A leap reads further back than a step, so the level after a run of them must trail by more. A
  // pass has room for this many runs.
  [[nodiscard]] int runs_of_leaps(int steps) const {
    return leap > 1 && steps >= leap ? 2 + steps / 16 : 0;
  }

  // Passes of a multiple of this many steps are all leaps, and need no copy at their end.
  [[nodiscard]] int period(const Scheme& scheme) const {
    return leap * (scheme.swaps_with_scratch() ? 2 : 1);
  }

  // The planes between the oldest that a pass still reads and the newest slab.
  [[nodiscard]] int trail(const Scheme& scheme, int steps) const {
    const int copy_level = scheme.swaps_with_scratch() ? steps % 2 : 0;
    return (scheme.levels_in(steps) + copy_level + 1 + runs_of_leaps(steps) * (leap - 1)) *
           scheme.radius;
  }

  // The slots of a ring, on a rank that stores `stored` planes. In unified mode kept rings are
  // addressed in place, and this is how many of their planes are on the device at once.
  [[nodiscard]] int slots(const Scheme& scheme, Holds holds, int stored) const {
    if (holds != Holds::scratch && mode == Mode::resident) return stored;
    // One slab is computed while one leaves and `lead` arrive.
    const Index slabs = holds == Holds::scratch ? 1 : lead + 2;
    return static_cast<int>(std::min<Index>(stored, slabs * slab + trail(scheme, depth)));
  }
};

// Level t of a slab trails the slab's fetch by t radii, so its inputs are always ready.
class Wavefront {
 public:
  // `stored` is `owned` with the ghosts that `steps` need.
  Wavefront(const Scheme& scheme, const Sweep& sweep, int steps, PlaneRange owned,
            PlaneRange stored)
      : owned_(owned),
        stored_(stored),
        radius_(scheme.radius),
        slab_(sweep.slab),
        levels_(scheme.levels_in(steps)),
        lag_(sweep.trail(scheme, steps) - radius_) {
    // In place, the last slab runs every level to the end. A window drains slab by slab instead,
    // so that its last download is short.
    const int end =
        sweep.mode == Mode::resident ? stored.end : std::max(stored.end, owned.end + lag_);
    slabs_ = owned.empty() ? 0 : divide_up(end - stored.begin, slab_);
  }

  [[nodiscard]] int slabs() const { return slabs_; }
  [[nodiscard]] int levels() const { return levels_; }

  [[nodiscard]] PlaneRange fetched(int slab) const { return trailing(slab, 0, stored_); }

  // Each level leaves the outermost ghosts behind. Level 0 is the fetched state, and the level
  // after the last is the copy that ends an odd pass. `delay` adds to the radii by which it trails.
  [[nodiscard]] PlaneRange computed(int slab, int level, int delay = 0) const {
    const int ghosts = std::max(levels_ - level, 0) * radius_;
    return trailing(slab, (level + delay) * radius_, owned_.widened(ghosts).within(stored_));
  }

  // Owned planes that reach the end of the pass.
  [[nodiscard]] PlaneRange finished(int slab) const { return trailing(slab, lag_, owned_); }

  // Planes that the pass will not touch again.
  [[nodiscard]] PlaneRange retired(int slab) const {
    return trailing(slab, lag_ + radius_, stored_);
  }

 private:
  [[nodiscard]] PlaneRange trailing(int slab, int lag, PlaneRange limits) const {
    const int begin = stored_.begin + slab * slab_ - lag;
    return PlaneRange{begin, slab + 1 == slabs_ ? limits.end : begin + slab_}.within(limits);
  }

  PlaneRange owned_, stored_;
  int radius_, slab_, levels_, lag_;
  int slabs_ = 0;
};

}  // namespace spillway
