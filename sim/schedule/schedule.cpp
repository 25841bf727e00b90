#include "sim/schedule/schedule.hpp"

#include <numeric>

#include "sim/schedule/scoreboard.hpp"

namespace spillway {
namespace {

// Lists a pass's operations in a good serial order. What each waits for is not written by hand: it
// follows from the slots that each reads and writes.
class Builder {
 public:
  Builder(const Scheme& scheme, const Sweep& sweep, const Partition& partition, int rank,
          const Strides& strides)
      : scheme_(scheme),
        sweep_(sweep),
        strides_(strides),
        steps_(std::reduce(strides.begin(), strides.end())),
        schedule_{.steps = steps_, .ghosts = scheme.ghosts_for(steps_)},
        owned_(partition.owned(rank)),
        stored_(partition.stored(rank, schedule_.ghosts)),
        front_(scheme, sweep, steps_, owned_, stored_),
        has_halo_(steps_ > 0 && !owned_.empty() && !front_.is_joined() &&
                  (partition.periodic || partition.ranks > 1)),
        fetches_own_ghosts_(sweep.mode == Mode::streamed && partition.ranks == 1 &&
                            schedule_.ghosts <= owned_.size()) {
    const int allocated = partition.stored(rank, sweep.ghosts(scheme)).size();
    for (const RingSpec& ring : scheme.rings) {
      board_.add_array(sweep.slots(scheme, ring.holds, allocated));
    }
    // A streamed state has a second array for each ring: its home on the host.
    for (std::size_t i = 0; i < scheme.rings.size(); ++i) board_.add_array(allocated);
    board_.add_array(sweep.seam_slots(scheme));
  }

  Schedule build() && {
    halo(Action::start_halo, Side::low);
    if (sweep_.mode != Mode::streamed) start_high_halo();
    halo(Action::finish_halo, Side::low);
    const int lead = sweep_.mode == Mode::resident ? 0 : sweep_.lead;
    for (int slab = 0; slab < lead; ++slab) fetch(slab);
    for (int slab = 0; slab < front_.slabs(); ++slab) {
      if (lead == 0) fetch(slab);
      compute(slab);
      if (lead > 0) fetch(slab + lead);
      release(slab);
    }
    return std::move(schedule_);
  }

 private:
  void fetch(int slab) {
    if (slab >= front_.slabs()) return;
    const PlaneRange planes = front_.fetched(slab);
    if (planes.end >= owned_.end) finish_high_halo();
    if (sweep_.mode == Mode::resident) return;
    const int split = fetches_own_ghosts_ ? owned_.begin : stored_.begin;
    fetch(planes.within({stored_.begin, split}), owned_.size());
    fetch(planes.within({split, stored_.end}), 0);
  }

  void fetch(PlaneRange planes, int shift) {
    std::vector<Access> accesses;
    for (const int ring : scheme_.kept_rings()) {
      accesses.push_back({home(ring), planes.shifted(shift), false});
      accesses.push_back({ring, planes, true});
    }
    add({.action = Action::fetch, .planes = planes, .shift = shift}, accesses);
  }

  void compute(int slab) {
    int done = 0, delay = 0, before = 1;
    const auto observe = [&] {
      const PlaneRange planes = front_.computed(slab, scheme_.levels_in(done), delay);
      add_kernel({.action = Action::observe,
                  .planes = front_.is_joined() ? planes : planes.within(owned_),
                  .steps_done = done});
    };
    observe();
    for (const int stride : strides_) {
      delay += std::max(std::exchange(before, stride) - stride, 0);
      for (int stage = 0; stage < scheme_.levels_in(1); ++stage) {
        add_kernel(
            {.action = Action::level,
             .planes = front_.computed(slab, scheme_.levels_in(done) + stage + stride, delay),
             .steps_done = done,
             .stage = stage,
             .steps = stride});
        if (front_.is_joined()) join(slab, done, stage);
      }
      done += stride;
      observe();
    }
    if (copies_back()) {
      add_kernel(
          {.action = Action::copy_back, .planes = front_.finished(slab), .steps_done = steps_});
    }
  }

  void join(int slab, int done, int stage) {
    const int level = scheme_.levels_in(done) + stage + 1;
    for (const bool loads : {false, true}) {
      const PlaneRange seam = front_.seam(level).shifted(loads ? owned_.size() : 0);
      const PlaneRange planes = front_.reached(slab, level, seam);
      if (planes.empty()) continue;
      const int slot = (level - 1) * scheme_.seam_planes() + planes.begin - seam.begin;
      std::vector<Access> accesses{{seams(), {slot, slot + planes.size()}, !loads}};
      for (const int ring : scheme_.levels[stage].writes)
        accesses.push_back({ring_after(scheme_, ring, done), planes, loads});
      append({.action = loads ? Action::load_seam : Action::save_seam,
              .planes = planes,
              .steps_done = done,
              .stage = stage,
              .seam_slot = slot},
             accesses);
    }
  }

  void release(int slab) {
    std::vector<Access> accesses;
    if (sweep_.mode == Mode::unified) {
      const PlaneRange planes = front_.retired(slab);
      for (const int ring : scheme_.kept_rings()) accesses.push_back({ring, planes, true});
      add({.action = Action::release, .planes = planes}, accesses);
    } else if (sweep_.mode == Mode::streamed && steps_ > 0) {
      const PlaneRange planes = front_.finished(slab);
      if (!planes.empty()) start_high_halo();
      const int turns = copies_back() ? 0 : steps_;
      for (const int ring : scheme_.rings_holding(FieldKind::state)) {
        accesses.push_back({ring_after(scheme_, ring, turns), planes, false});
        accesses.push_back({home(ring), planes, true});
      }
      add({.action = Action::release, .planes = planes, .steps_done = turns}, accesses);
    }
  }

  void start_high_halo() {
    if (!std::exchange(high_started_, true)) halo(Action::start_halo, Side::high);
  }

  void finish_high_halo() {
    start_high_halo();
    if (!std::exchange(high_finished_, true)) halo(Action::finish_halo, Side::high);
  }

  // Starting reads this rank's far edge, and already fills the ghosts that the rank itself owns.
  void halo(Action action, Side side) {
    const bool low = side == Side::low;
    if (!has_halo_ || (low && fetches_own_ghosts_)) return;
    const int count = schedule_.ghosts;
    const PlaneRange ghosts =
        low ? PlaneRange{stored_.begin, owned_.begin} : PlaneRange{owned_.end, stored_.end};
    const PlaneRange edge = owned_.within(low ? PlaneRange{owned_.end - count, owned_.end}
                                              : PlaneRange{owned_.begin, owned_.begin + count});
    std::vector<Access> accesses;
    for (const int ring : scheme_.rings_holding(FieldKind::state)) {
      if (action == Action::start_halo) accesses.push_back({home(ring), edge, false});
      accesses.push_back({home(ring), ghosts, true});
    }
    Operation operation{.action = action, .planes = ghosts, .side = side};
    // The halo calls of all ranks must pair up, so they keep their order.
    if (last_halo_ >= 0) operation.after.push_back(last_halo_);
    last_halo_ = static_cast<int>(schedule_.operations.size());
    append(std::move(operation), accesses);
  }

  // A joined pass takes its last planes first, in the place of its low ghosts.
  void add_kernel(Operation operation) {
    if (front_.is_joined()) {
      Operation ghosts = operation;
      ghosts.planes = operation.planes.within({stored_.begin, owned_.begin});
      ghosts.shift = owned_.size();
      add(ghosts, kernel_accesses(scheme_, ghosts, stored_));
      operation.planes = operation.planes.within(owned_);
    }
    add(operation, kernel_accesses(scheme_, operation, stored_));
  }

  void add(const Operation& operation, const std::vector<Access>& accesses) {
    if (!operation.planes.empty()) append(operation, accesses);
  }

  void append(Operation operation, const std::vector<Access>& accesses) {
    const auto index = static_cast<int>(schedule_.operations.size());
    for (const Access& access : accesses) {
      board_.enter(index, access.ring, access.planes, access.writes, operation.after);
    }
    schedule_.operations.push_back(std::move(operation));
  }

  [[nodiscard]] bool copies_back() const { return scheme_.swaps_with_scratch() && steps_ % 2 == 1; }

  [[nodiscard]] int home(int ring) const {
    return sweep_.mode == Mode::streamed ? ring + static_cast<int>(scheme_.rings.size()) : ring;
  }

  [[nodiscard]] int seams() const { return 2 * static_cast<int>(scheme_.rings.size()); }

  const Scheme& scheme_;
  Sweep sweep_;
  const Strides& strides_;
  int steps_;
  Schedule schedule_;
  PlaneRange owned_, stored_;
  Wavefront front_;
  Scoreboard board_;
  bool has_halo_;
  // Alone, a rank can fetch its low ghosts from its last planes, and start without a copy.
  bool fetches_own_ghosts_;
  bool high_started_ = false, high_finished_ = false;
  int last_halo_ = -1;
};

}  // namespace

int ring_after(const Scheme& scheme, int index, int steps_done) {
  if (!scheme.swap || steps_done % 2 == 0) return index;
  if (index == scheme.swap->first) return scheme.swap->second;
  return index == scheme.swap->second ? scheme.swap->first : index;
}

std::vector<Access> kernel_accesses(const Scheme& scheme, const Operation& operation,
                                    PlaneRange stored) {
  std::vector<Access> accesses;
  const auto add = [&](const std::vector<int>& rings, int reach, bool writes) {
    for (const int ring : rings) {
      accesses.push_back({ring_after(scheme, ring, operation.steps_done),
                          operation.planes.widened(reach).within(stored), writes});
    }
  };
  if (operation.action == Action::level) {
    const LevelSpec& level = scheme.levels[operation.stage];
    add(level.reads_around, operation.steps * scheme.radius, false);
    add(level.reads_own, (operation.steps - 1) * scheme.radius, false);
    add(level.writes, 0, true);
  } else if (operation.action == Action::observe) {
    add(scheme.kept_rings(), 0, false);
  } else if (operation.action == Action::copy_back && scheme.swap) {
    add({scheme.swap->first}, 0, false);
    add({scheme.swap->second}, 0, true);
  }
  return accesses;
}

Strides make_strides(const Sweep& sweep, int steps, const std::function<bool(int)>& is_observed) {
  Strides strides;
  int runs_left = sweep.runs_of_leaps(steps);
  for (int begin = 0, end = 1; end <= steps; ++end) {
    if (end < steps && !is_observed(end)) continue;
    const int length = end - std::exchange(begin, end);
    const int leaps = length >= sweep.leap && runs_left-- > 0 ? length / sweep.leap : 0;
    strides.insert(strides.end(), length - leaps * sweep.leap, 1);
    strides.insert(strides.end(), leaps, sweep.leap);
  }
  return strides;
}

Schedule make_schedule(const Scheme& scheme, const Sweep& sweep, const Partition& partition,
                       int rank, const Strides& strides) {
  return Builder(scheme, sweep, partition, rank, strides).build();
}

}  // namespace spillway
