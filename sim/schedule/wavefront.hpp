// The geometry of one pass: which planes each slab fetches, computes and releases.
#pragma once

#include "sim/model/scheme.hpp"

namespace spillway {

enum class Mode : std::uint8_t { resident, streamed, unified };

// How a rank's planes pass through the device.
struct Sweep {
  Mode mode = Mode::resident;
  int slab = 1;   // Planes that enter at a time.
  int depth = 1;  // The most steps in a pass.
  int lead = 1;   // Slabs that are fetched ahead of the one being computed.
  int leap = 1;   // The steps that a level takes, where no observer needs those in between.

  // For a lone rank that streams a periodic grid without leaps. Each level then goes round the grid
  // just once, from its lowest ghost. It saves its first planes, the seam, and loads them again
  // where it would otherwise repeat them.
  bool joined = false;

  // On each side of the state's home. If joined, only passes shorter than a seam use them.
  [[nodiscard]] int ghosts(const Scheme& scheme) const {
    return joined ? scheme.seam_planes() : scheme.ghosts_for(depth);
  }

  [[nodiscard]] int seam_slots(const Scheme& scheme) const {
    return joined ? scheme.levels_in(depth) * scheme.seam_planes() : 0;
  }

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
  [[nodiscard]] int slots(const Scheme& scheme, FieldKind holds, int stored) const {
    if (holds != FieldKind::scratch && mode == Mode::resident) return stored;
    // One slab is computed while one leaves and `lead` arrive.
    const Index slabs = holds == FieldKind::scratch ? 1 : lead + 2;
    const Index window = slabs * slab + trail(scheme, depth);
    return static_cast<int>(joined ? window : std::min<Index>(stored, window));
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
        lag_(sweep.trail(scheme, steps) - radius_),
        seam_(sweep.joined && scheme.ghosts_for(steps) >= scheme.seam_planes()
                  ? scheme.seam_planes()
                  : 0) {
    // In place, the last slab runs every level to the end. A window drains slab by slab instead,
    // so that its last download is short.
    const int end =
        sweep.mode == Mode::resident ? stored.end : std::max(stored.end, owned.end + lag_);
    slabs_ = owned.empty() ? 0 : divide_up(end - stored.begin, slab_);
  }

  [[nodiscard]] int slabs() const { return slabs_; }
  [[nodiscard]] int levels() const { return levels_; }

  [[nodiscard]] bool is_joined() const { return seam_ > 0; }

  // Beyond its last plane, a joined pass needs only the constants that the last level reads.
  [[nodiscard]] PlaneRange fetched(int slab) const {
    return trailing(slab, 0, {stored_.begin, is_joined() ? owned_.end + radius_ : stored_.end});
  }

  // Each level leaves the outermost ghosts behind. Level 0 is the fetched state, and the level
  // after the last is the copy that ends an odd pass. `delay` adds to the radii by which it trails.
  [[nodiscard]] PlaneRange computed(int slab, int level, int delay = 0) const {
    PlaneRange limits = valid(level);
    if (is_joined()) limits.end = limits.begin + owned_.size();
    return trailing(slab, (level + delay) * radius_, limits);
  }

  // The planes that a level of a joined pass saves. It loads them again one lap later.
  [[nodiscard]] PlaneRange seam(int level) const {
    const PlaneRange all = valid(level);
    return {all.begin, all.begin + std::min(seam_, all.size() - owned_.size())};
  }

  // Those of `planes` that a level comes to in this slab.
  [[nodiscard]] PlaneRange reached(int slab, int level, PlaneRange planes) const {
    return trailing(slab, level * radius_, planes);
  }

  // Owned planes that reach the end of the pass.
  [[nodiscard]] PlaneRange finished(int slab) const { return trailing(slab, lag_, owned_); }

  // Planes that the pass will not touch again.
  [[nodiscard]] PlaneRange retired(int slab) const {
    return trailing(slab, lag_ + radius_, stored_);
  }

 private:
  [[nodiscard]] PlaneRange valid(int level) const {
    return owned_.widened(std::max(levels_ - level, 0) * radius_).within(stored_);
  }

  [[nodiscard]] PlaneRange trailing(int slab, int lag, PlaneRange limits) const {
    const int begin = stored_.begin + slab * slab_ - lag;
    return PlaneRange{begin, slab + 1 == slabs_ ? limits.end : begin + slab_}.within(limits);
  }

  PlaneRange owned_, stored_;
  int radius_, slab_, levels_, lag_, seam_;
  int slabs_ = 0;
};

}  // namespace spillway
