#include <cstring>
#include <random>
#include <set>

#include "sim/execute/simulation.hpp"
#include "sim/store/stores.hpp"
#include "tests/catch.hpp"
#include "tests/unit/toy_model.hpp"

namespace spillway::test {
namespace {

StoreTraits store_named(const std::string& name) {
  return stores_to_try(name, Prefetch::progressive).front();
}

// The first cell of every plane of every field, advanced a whole stage at a time.
class WholeGrid {
 public:
  explicit WholeGrid(const Problem& problem) : problem_(&problem) {
    for (const FieldId id : problem.fields.all()) {
      std::vector<Word>& values = fields_.emplace_back();
      for (int z = 0; z < planes(); ++z) values.push_back(first_value(id, z, 0));
    }
    history.push_back(fields_[0]);
  }

  void advance() {
    for (const Stage& stage : problem_->step.stages) {
      const auto before = fields_;
      for (int z = 0; z < planes(); ++z) {
        const Word value =
            stage_value(*problem_, stage, std::ssize(history), z,
                        [&](FieldId id, int at) { return before[id.index()][wrap(at, planes())]; });
        for (const FieldId id : stage.writes) fields_[id.index()][z] = value + id.index();
      }
    }
    for (const Swap& swap : problem_->step.swaps)
      std::swap(fields_[swap.current.index()], fields_[swap.next.index()]);
    history.push_back(fields_[0]);
  }

  [[nodiscard]] const std::vector<Word>& field(FieldId id) const { return fields_[id.index()]; }

  std::vector<std::vector<Word>> history;  // The first field at each step.

 private:
  [[nodiscard]] int planes() const { return problem_->grid.cells.z; }

  const Problem* problem_;
  std::vector<std::vector<Word>> fields_;
};

// Half of the time it takes the newest operation that is ready, which is the likeliest to be early.
std::vector<int> random_legal_order(const Schedule& schedule, std::mt19937& random) {
  const auto count = static_cast<int>(schedule.operations.size());
  std::vector<std::vector<int>> followers(count);
  std::vector<std::size_t> waiting(count);
  std::vector<int> ready, order;
  for (int i = 0; i < count; ++i) {
    waiting[i] = schedule.operations[i].after.size();
    for (const int earlier : schedule.operations[i].after) followers[earlier].push_back(i);
    if (waiting[i] == 0) ready.push_back(i);
  }
  while (!ready.empty()) {
    const auto pick = random() % 2 == 0
                          ? std::ranges::max_element(ready)
                          : ready.begin() + static_cast<Index>(random() % ready.size());
    order.push_back(*pick);
    ready.erase(pick);
    for (const int next : followers[order.back()]) {
      if (--waiting[next] == 0) ready.push_back(next);
    }
  }
  return order;
}

// Everything that a pass may not rely on: the window, the scratch fields, the wrap planes and the
// ghosts.
void poison(State& state) {
  const StoreContext& context = state.context();
  const auto fill = [](const RingView& ring) {
    if (ring.data != nullptr) std::memset(ring.data, 0xEE, ring.slots * ring.plane_bytes);
  };
  for (const FieldId id : context.problem.fields.all()) {
    const FieldKind kind = context.problem.fields[id].kind;
    for (int stage = 0; stage < context.problem.step.stages_in(1); ++stage)
      fill(state.wrap_planes(stage)[id]);
    if (kind == FieldKind::scratch || context.sweep.store.window_is_copy) fill(state.views()[id]);
  }
  const PlaneRange stored = context.domain.stored(), owned = context.domain.owned();
  for (const PlaneRange ghosts :
       {PlaneRange{stored.begin, owned.begin}, PlaneRange{owned.end, stored.end}}) {
    state.write(FieldKind::state, ghosts, [&](const FieldViews& views, PlaneRange planes) {
      for (const FieldId id : context.problem.fields.of_kind(FieldKind::state)) {
        for (int z = planes.begin; z < planes.end; ++z)
          std::memset(views[id].plane(z), 0xEE, views[id].plane_bytes);
      }
    });
  }
}

// True if the engine gives what the whole grid gives, in its observers and at the end.
bool matches_whole_grid(unsigned seed, const std::function<void(Schedule&)>& tamper = {}) {
  std::mt19937 random(seed);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  ToyModel model(seed % ToyModel::shapes);
  Problem& problem = model.problem;
  const int planes = between(0, 3) == 0 ? between(1, 5) : between(6, 90);
  problem.grid.cells = {2, 1, planes};
  problem.periodic[2] = between(0, 1) == 1;
  const bool fuses = seed % ToyModel::shapes == 0 && seed % 5 != 0;
  Sweep sweep{store_named(store_names()[between(0, 2)]), between(1, 9), between(1, fuses ? 24 : 6),
              between(1, 3), fuses ? between(2, 3) : 1};
  sweep.wraps =
      sweep.store.window_is_copy && problem.periodic[2] &&
      2 * problem.step.ghosts_for(sweep.depth) + sweep.most_delay(problem.step, sweep.depth) <=
          planes &&
      between(0, 3) > 0;
  sweep.streams_sparse = sweep.store.window_is_copy && model.loads && between(0, 2) > 0;
  const int every = fuses ? between(1, 12) : 1;
  if (sweep.store.window_is_copy && between(0, 1) == 1)
    sweep.homes = {between(0, planes), between(0, 5) == 0 ? between(0, planes) : 0};

  const MpiCommunicator comm;
  const auto device = open_cpu();
  const ModelKernels kernels = model.kernels(nullptr);
  const Domain domain(comm, planes, problem.periodic[2], sweep.ghosts(problem.step));
  Simulation simulation(model, domain, *device, kernels, {sweep, {.managed_window = never}},
                        {.spill_directory = std::filesystem::temp_directory_path()});
  simulation.start_afresh();
  std::vector<std::vector<Word>> observed;
  simulation.recorder().add(observe_sums(
      simulation.context(), model.first, OutputInterval(every),
      [&](Index, auto record) { observed.emplace_back(record.begin(), record.end()); }));
  bool same = true;
  if (model.loads) {
    simulation.recorder().add(std::make_unique<RecordObserver<Index>>(
        OutputInterval(1), planes,
        [&](Index, const FieldViews& views, PlaneRange some, Index* record) {
          for (const ToyItem& item : views.items(model.loads, some))
            record[wrap(static_cast<int>(item.z), planes)] += item.step;
        },
        [&](Index step, auto record) {
          for (int z = 0; z < planes; ++z)
            same = same && record[z] == step * toy_items_in(z, problem);
        }));
  }

  WholeGrid expected(problem);
  for (int pass = 0; pass < 3; ++pass) {
    const int steps = between(1, sweep.depth);
    poison(simulation.state());
    simulation.recorder().expect(pass == 0 ? 0 : simulation.step() + 1, simulation.step() + steps,
                                 simulation.clock());
    simulation.queue_pass(steps, [&](Schedule schedule) {
      if (tamper) tamper(schedule);
      return random_legal_order(schedule, random);
    });
    simulation.recorder().deliver(never);
    for (int step = 0; step < steps; ++step) expected.advance();
  }

  same = same && std::ssize(observed) == simulation.step() / every + 1;
  for (std::size_t i = 0; i < observed.size(); ++i)
    same = same && observed[i] == expected.history[i * every];
  simulation.state().read({0, planes}, [&](const FieldViews& views, PlaneRange some) {
    for (const FieldId id : problem.fields.of_kind(FieldKind::state)) {
      for (int z = some.begin; z < some.end; ++z)
        same = same && *views[id].plane<Word>(z) == expected.field(id)[z];
    }
  });
  return same;
}

TEST_CASE("Any legal order of a schedule gives the whole grid's result") {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    REQUIRE(matches_whole_grid(seed));
  }
}

TEST_CASE("The random orders find a missing dependency") {
  for (const Action forgetful :
       {Action::fetch, Action::stage, Action::copy_back, Action::observe, Action::release,
        Action::start_halo, Action::save_wrap, Action::load_wrap}) {
    const auto forget = [&](Schedule& schedule) {
      for (Operation& operation : schedule.operations) {
        std::erase_if(operation.after,
                      [&](int i) { return schedule.operations[i].action == forgetful; });
      }
    };
    bool found = false;
    for (unsigned seed = 0; seed < 300 && !found; ++seed) found = !matches_whole_grid(seed, forget);
    CAPTURE(name_of(forgetful));
    CHECK(found);
  }
}

TEST_CASE("A streamed pass repeats no work, and lets its three streams run at once") {
  const Schedule schedule = make_schedule(ToyModel(0).problem, {store_named("streamed"), 8, 6},
                                          {200, false, 1}, 0, StepGroups(6, 1));
  std::map<Action, int> planes;
  for (const Operation& operation : schedule.operations) {
    planes[operation.action] += operation.planes.size();
    if (operation.action != Action::fetch) continue;
    // A fetch waits for nothing that the two slabs before it do.
    for (const int earlier : operation.after) {
      CHECK(schedule.operations[earlier].planes.end <= operation.planes.begin - 2 * 8);
    }
  }
  CHECK(planes[Action::fetch] == 200);
  CHECK(planes[Action::stage] == 6 * 200);
  CHECK(planes[Action::release] == 200);
}

TEST_CASE("A pass that wraps computes and observes each plane of a periodic grid once a step") {
  const Sweep sweep{.store = store_named("streamed"), .slab = 8, .depth = 20, .wraps = true};
  const Schedule schedule =
      make_schedule(ToyModel(0).problem, sweep, {50, true, 1}, 0, StepGroups(20, 1));
  std::map<Action, std::map<int, int>> visits;
  for (const Operation& operation : schedule.operations) {
    for (int z = operation.planes.begin; z < operation.planes.end; ++z)
      ++visits[operation.action][z + operation.shift];
  }
  CHECK(!visits.contains(Action::start_halo));
  REQUIRE(visits[Action::stage].size() == 50);
  for (int z = 0; z < 50; ++z) {
    CHECK(visits[Action::stage][z] == 20);
    CHECK(visits[Action::observe][z] == 21);
  }
}

TEST_CASE("Ranks with seams compute and observe each plane once a step") {
  const Sweep sweep{
      .store = store_named("streamed"), .slab = 4, .depth = 10, .wraps = true, .has_seams = true};
  for (const bool periodic : {false, true}) {
    Problem problem = ToyModel(0).problem;
    problem.periodic[2] = periodic;
    std::map<Action, std::map<int, int>> visits;
    for (int rank = 0; rank < 3; ++rank) {
      const Schedule schedule = make_schedule(
          problem, sweep, {90, periodic, 3, sweep.lean(problem)}, rank, StepGroups(10, 1));
      int updates = 0;
      for (const Operation& operation : schedule.operations) {
        for (int z = operation.planes.begin; z < operation.planes.end; ++z)
          ++visits[operation.action][wrap(z, 90)];
        if (operation.action == Action::stage) updates += operation.planes.size();
      }
      CHECK(std::abs(updates - 300) <= 5);
    }
    for (int z = 0; z < 90; ++z) {
      CHECK(visits[Action::stage][z] == 10);
      CHECK(visits[Action::observe][z] == 11);
    }
  }
}

TEST_CASE("Seams of fused steps are saved before they travel, and fill the slots that are loaded") {
  Problem problem = ToyModel(0).problem;
  problem.periodic[2] = true;
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    const Sweep sweep{.store = store_named("streamed"),
                      .slab = 1 + below(6),
                      .depth = 4 + below(20),
                      .fused_steps = 2 + trial % 2,
                      .wraps = true,
                      .has_seams = true};
    const int every = 1 + below(12);
    const int planes = 2 * sweep.depth + sweep.most_delay(problem.step, sweep.depth) + sweep.slab;
    const StepGroups groups =
        group_steps(sweep, sweep.depth, [&](int s) { return s % every == 0; });
    // The step and the plane that each slot holds.
    std::map<int, std::pair<int, int>> saved;
    std::set<int> passed;
    int packs = 0;
    for (const Operation& o :
         make_schedule(problem, sweep, {2 * planes, true, 2}, 1, groups).operations) {
      CAPTURE(trial);
      packs += o.action == Action::pack_seams ? 1 : 0;
      for (int z = o.planes.begin; z < o.planes.end; ++z) {
        const int slot = o.wrap_slot + z - o.planes.begin;
        if (o.action == Action::pass_seams) passed.insert(z);
        if (o.action == Action::save_wrap)
          REQUIRE((packs == 0 && saved.emplace(slot, std::pair{o.steps_done, z + planes}).second));
        if (o.action == Action::load_wrap)
          REQUIRE((passed.contains(slot) && saved.at(slot) == std::pair{o.steps_done, z}));
      }
    }
    REQUIRE(!saved.empty());
  }
}

TEST_CASE("Each tier gets its planes, evenly along the sweep") {
  std::map<Tier, int> planes;
  int z = -5;
  for (const HomeRun& run : deal_homes({-5, 105}, {5, 95}, {30, 20}, 9)) {
    CHECK(run.planes.begin == std::exchange(z, run.planes.end));
    CHECK(run.slot == std::exchange(planes[run.tier], planes[run.tier] + run.planes.size()));
    if (run.tier != Tier::host)
      CHECK(run.planes.within({5, 95}).size() == (run.tier == Tier::disk ? 2 : 3));
  }
  CHECK(planes == std::map<Tier, int>{{Tier::host, 60}, {Tier::device, 30}, {Tier::disk, 20}});
}

TEST_CASE("Fused steps stop at each step that is observed") {
  const auto every = [](int period) { return [=](int step) { return step % period == 0; }; };
  CHECK(group_steps({.fused_steps = 3}, 12, every(100)) == StepGroups{3, 3, 3, 3});
  CHECK(group_steps({.fused_steps = 3}, 12, every(7)) == StepGroups{1, 3, 3, 1, 1, 3});
  CHECK(group_steps({.fused_steps = 3}, 12, every(4)) == StepGroups{1, 3, 1, 3, 1, 1, 1, 1});
  CHECK(group_steps({.fused_steps = 2}, 8, every(100)) == StepGroups{2, 2, 2, 2});
  CHECK(group_steps({.fused_steps = 2}, 8, every(3)) == StepGroups{1, 2, 1, 2, 1, 1});
  CHECK(group_steps({.fused_steps = 2}, 7, every(100)) == StepGroups{1, 1, 1, 2, 2});
  CHECK(group_steps({.fused_steps = 1}, 3, every(100)) == StepGroups{1, 1, 1});
}

TEST_CASE("Every ghost plane comes once from its owner") {
  for (int planes = 1; planes <= 7; ++planes) {
    for (int ranks = 1; ranks <= 5; ++ranks) {
      for (const bool periodic : {false, true}) {
        const Partition partition{planes, periodic, ranks};
        int owned = 0;
        for (int rank = 0; rank < ranks; ++rank) {
          owned += partition.owned(rank).size();
          int ghosts = 0;
          for (const Side side : both_sides) {
            for (const Route& route : partition.routes(rank, side, 9)) {
              if (route.to != rank) continue;
              ghosts += route.source.size();
              REQUIRE(route.source.within(partition.owned(route.from)) == route.source);
              REQUIRE(wrap(route.ghost_begin, planes) == route.source.begin);
            }
          }
          REQUIRE(ghosts == partition.stored(rank, 9).size() - partition.owned(rank).size());
        }
        REQUIRE(owned == planes);
      }
    }
  }
}

}  // namespace
}  // namespace spillway::test
