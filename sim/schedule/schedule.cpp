#include "sim/schedule/schedule.hpp"

#include <numeric>

#include "sim/schedule/scoreboard.hpp"

namespace spillway {
namespace {

// Lists a pass's operations in a good serial order. What each waits for is not written by hand: it
// follows from the slots that each reads and writes.
class Builder {
 public:
  Builder(const Problem& problem, const Sweep& sweep, const Partition& partition, int rank,
          const StepGroups& groups)
      : problem_(problem),
        step_(problem.step),
        sweep_(sweep),
        groups_(groups),
        schedule_{.steps = std::reduce(groups.begin(), groups.end())},
        owned_(partition.owned(rank)),
        stored_(partition.stored(rank, step_.ghosts_for(steps()))),
        front_(step_, sweep, steps(), owned_, stored_),
        windows_(problem.fields.size()),
        homes_(problem.fields.size()),
        wraps_(step_.stages.size(), Scoreboard(sweep.wrap_slots(step_))),
        planes_(partition.planes),
        has_seams_(front_.wraps() && sweep.has_seams),
        has_halo_(steps() > 0 && !owned_.empty() && (has_seams_ || !front_.wraps()) &&
                  (partition.periodic || partition.ranks > 1)) {
    schedule_.ghosts = step_.ghosts_for(steps());
    schedule_.wraps = front_.wraps();
    fetches_own_ghosts_ =
        sweep.store.window_is_copy && partition.ranks == 1 && schedule_.ghosts <= owned_.size();
    const int allocated = partition.stored(rank, sweep.ghosts(step_)).size();
    for (const FieldId id : problem.fields.all()) {
      window(id) = Scoreboard(sweep.slots(step_, problem.fields[id].kind, allocated));
      homes_[id.index()] = Scoreboard(allocated);
    }
  }

  Schedule build() && {
    halo(Action::start_halo, Side::low);
    if (!sweep_.store.window_is_copy) start_high_halo();
    halo(Action::finish_halo, Side::low);
    const int lead = sweep_.store.has_window ? sweep_.lead : 0;
    for (int slab = 0; slab < lead; ++slab) fetch(slab);
    for (int slab = 0; slab < front_.slabs(); ++slab) {
      if (lead == 0) fetch(slab);
      compute(slab);
      if (lead > 0) fetch(slab + lead);
      if (sweep_.store.has_window) release(slab);
      if (has_seams_) pass_seams(slab);
    }
    return std::move(schedule_);
  }

 private:
  struct Use {
    Scoreboard* slots;
    PlaneRange planes;
    bool writes;
  };
  using Uses = std::vector<Use>;

  void fetch(int slab) {
    if (slab >= front_.slabs()) return;
    const PlaneRange planes = front_.fetched(slab);
    if (planes.end >= owned_.end) finish_high_halo();
    if (!sweep_.store.has_window) return;
    const int split = fetches_own_ghosts_ ? owned_.begin : stored_.begin;
    fetch(planes.within({stored_.begin, split}), owned_.size());
    fetch(planes.within({split, stored_.end}), 0);
  }

  void fetch(PlaneRange planes, int shift) {
    Uses uses;
    for (const FieldId id : problem_.fields.persistent()) {
      uses.push_back({&home(id), planes.shifted(shift), false});
      uses.push_back({&window(id), planes, true});
    }
    if (sweep_.streams_sparse) {
      // A plane's items may overwrite those of any plane that left before it, so fetches keep
      // their order.
      uses.push_back({&sparse_fetches_, {0, 1}, true});
      for (const FieldId id : problem_.fields.of_kind(FieldKind::sparse))
        uses.push_back({&window(id), planes, true});
    }
    add({.action = Action::fetch, .planes = planes, .shift = shift}, uses);
  }

  // How far a slab has come through the pass.
  struct Progress {
    int steps = 0, groups = 0;
    int delay = 0;  // See `Sweep::fused_runs`.
  };

  void compute(int slab) {
    Progress done;
    const auto observe = [&] {
      const PlaneRange planes = front_.computed(slab, step_.stages_in(done.steps), done.delay);
      add_kernel({.action = Action::observe,
                  .planes = front_.wraps() ? planes : planes.within(owned_),
                  .steps_done = done.steps,
                  .swaps_done = done.groups});
    };
    observe();
    for (int before = 1; const int group : groups_) {
      done.delay += std::max(std::exchange(before, group) - group, 0);
      for (int stage = 0; stage < step_.stages_in(1); ++stage) {
        const int in_pass = step_.stages_in(done.steps) + stage + group;
        add_kernel({.action = Action::stage,
                    .planes = front_.computed(slab, in_pass, done.delay),
                    .steps_done = done.steps,
                    .swaps_done = done.groups,
                    .stage = stage,
                    .steps = group});
        if (front_.wraps()) wrap_round(slab, done, stage);
      }
      done.steps += group, ++done.groups;
      observe();
    }
    if (step_.copies_back(steps())) {
      add_kernel({.action = Action::copy_back,
                  .planes = front_.finished(slab),
                  .steps_done = steps(),
                  .swaps_done = done.groups});
    }
  }

  void wrap_round(int slab, const Progress& done, int stage) {
    const int group = groups_[done.groups];
    const int next = done.groups + 1 < std::ssize(groups_) ? groups_[done.groups + 1] : 1;
    const int in_pass = step_.stages_in(done.steps) + stage + group;
    for (const bool loads : {false, true}) {
      const PlaneRange all = front_.wrap_planes(in_pass, loads, next);
      const PlaneRange planes = front_.trailing(slab, (in_pass + done.delay) * step_.radius, all);
      const int slot = (done.steps + group - 1) * step_.wrap_planes() + planes.begin - all.begin;
      Uses uses{{&wraps_[stage], {slot, slot + planes.size()}, !loads}};
      for (const FieldId id : problem_.dense_writes(step_.stages[stage]))
        uses.push_back({&window(step_.holder(id, done.groups)), planes, loads});
      add({.action = loads ? Action::load_wrap : Action::save_wrap,
           .planes = planes,
           .steps_done = done.steps,
           .swaps_done = done.groups,
           .stage = stage,
           .wrap_slot = slot},
          uses);
    }
  }

  // The host waits for each piece, so the pieces are small, and go while the device has work
  // queued.
  void pass_seams(int slab) {
    const auto add_slots = [&](Action action, int first_step, int end_step) {
      const PlaneRange slots{first_step * step_.wrap_planes(), end_step * step_.wrap_planes()};
      Uses uses{{&halo_calls_, {0, 1}, true}};
      for (Scoreboard& stage : wraps_)
        uses.push_back({&stage, slots, action == Action::pass_seams});
      add({.action = action, .planes = slots}, uses);
    };
    const PlaneRange between = front_.slabs_between_ends();
    if (slab == between.begin) add_slots(Action::pack_seams, 0, steps());
    const int pieces = std::min(steps(), Sweep::seam_pieces);
    const int lead = divide_up(pieces, 8);  // Lets the last of the saves reach the host.
    for (int piece = 0; piece < pieces; ++piece) {
      if (slab == between.begin + between.size() * (lead + piece) / (lead + pieces))
        add_slots(Action::pass_seams, steps() * piece / pieces, steps() * (piece + 1) / pieces);
    }
  }

  // A copy goes home as soon as it is finished. Planes in place leave only once nothing reads them.
  void release(int slab) {
    Uses uses;
    if (!sweep_.store.window_is_copy) {
      const PlaneRange planes = front_.retired(slab);
      for (const FieldId id : problem_.fields.persistent())
        uses.push_back({&window(id), planes, true});
      add({.action = Action::release, .planes = planes}, uses);
    } else if (steps() > 0) {
      const PlaneRange planes = front_.finished(slab);
      if (!planes.empty()) start_high_halo();
      for (const FieldId id : problem_.fields.of_kind(FieldKind::state)) {
        uses.push_back({&window(step_.last_holder(id, steps())), planes, false});
        uses.push_back({&home(id), planes, true});
      }
      add({.action = Action::release, .planes = planes, .steps_done = steps()}, uses);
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
    if (!has_halo_ || (low ? fetches_own_ghosts_ : has_seams_)) return;
    const int count = schedule_.ghosts;
    const PlaneRange ghosts =
        low ? PlaneRange{stored_.begin, owned_.begin} : PlaneRange{owned_.end, stored_.end};
    const PlaneRange edge = owned_.within(low ? PlaneRange{owned_.end - count, owned_.end}
                                              : PlaneRange{owned_.begin, owned_.begin + count});
    // The halo calls of all ranks must pair up, so they keep their order.
    Uses uses{{&halo_calls_, {0, 1}, true}};
    for (const FieldId id : problem_.fields.of_kind(FieldKind::state)) {
      if (action == Action::start_halo) uses.push_back({&home(id), edge, false});
      uses.push_back({&home(id), ghosts, true});
    }
    append({.action = action, .planes = ghosts, .side = side}, uses);
  }

  // A pass that wraps takes the grid's last planes first, in the place of its low ghosts. Observers
  // must see them under their own numbers, and so must kernels unless the rank stores those ghosts.
  void add_kernel(Operation operation) {
    if (front_.wraps() && (!has_seams_ || operation.action == Action::observe)) {
      Operation ghosts = operation;
      ghosts.planes = operation.planes.within({stored_.begin, 0});
      ghosts.shift = planes_;
      add(ghosts, kernel_uses(ghosts));
      operation.planes = operation.planes.within({0, planes_});
    }
    add(operation, kernel_uses(operation));
  }

  Uses kernel_uses(const Operation& operation) {
    Uses uses;
    for (const auto& [field, planes, writes] : kernel_accesses(problem_, operation, stored_)) {
      // With no window, a ghost uses the very items of the plane that it stands for.
      const bool shares =
          problem_.fields[field].kind == FieldKind::sparse && !sweep_.streams_sparse;
      uses.push_back({&window(field), planes.shifted(shares ? operation.shift : 0), writes});
    }
    return uses;
  }

  void add(const Operation& operation, const Uses& uses) {
    if (!operation.planes.empty()) append(operation, uses);
  }

  void append(Operation operation, const Uses& uses) {
    const auto index = static_cast<int>(schedule_.operations.size());
    for (const Use& use : uses) use.slots->enter(index, use.planes, use.writes, operation.after);
    schedule_.operations.push_back(std::move(operation));
  }

  [[nodiscard]] int steps() const { return schedule_.steps; }
  Scoreboard& window(FieldId id) { return windows_[id.index()]; }
  Scoreboard& home(FieldId id) {
    return sweep_.store.window_is_copy ? homes_[id.index()] : window(id);
  }

  const Problem& problem_;
  const StepSpec& step_;
  const Sweep& sweep_;
  const StepGroups& groups_;
  Schedule schedule_;
  PlaneRange owned_, stored_;
  Wavefront front_;
  std::vector<Scoreboard> windows_, homes_;  // For each field.
  std::vector<Scoreboard> wraps_;            // For each stage.
  Scoreboard halo_calls_{1}, sparse_fetches_{1};
  int planes_;
  bool has_seams_, has_halo_;
  // Alone, a rank can fetch its low ghosts from its last planes, and start without a copy.
  bool fetches_own_ghosts_ = false;
  bool high_started_ = false, high_finished_ = false;
};

}  // namespace

std::vector<Access> kernel_accesses(const Problem& problem, const Operation& operation,
                                    PlaneRange stored) {
  const StepSpec& step = problem.step;
  std::vector<Access> accesses;
  const auto add = [&](const FieldIds& ids, int reach, bool writes) {
    for (const FieldId id : ids) {
      accesses.push_back({step.holder(id, operation.swaps_done),
                          operation.planes.widened(reach).within(stored), writes});
    }
  };
  if (operation.action == Action::stage) {
    const Stage& stage = step.stages[operation.stage];
    add(stage.reads_around, operation.steps * step.radius, false);
    add(stage.reads_own, (operation.steps - 1) * step.radius, false);
    add(stage.writes, 0, true);
  } else if (operation.action == Action::observe) {
    add(problem.fields.persistent(), 0, false);
    add(problem.fields.of_kind(FieldKind::sparse), 0, false);
  } else if (operation.action == Action::copy_back) {
    for (const Swap& swap : step.scratch_swaps) {
      add({swap.current}, 0, false);
      add({swap.next}, 0, true);
    }
  }
  return accesses;
}

Schedule make_schedule(const Problem& problem, const Sweep& sweep, const Partition& partition,
                       int rank, const StepGroups& groups) {
  return Builder(problem, sweep, partition, rank, groups).build();
}

}  // namespace spillway
