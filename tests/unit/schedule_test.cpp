#include <cstring>
#include <random>

#include "sim/execute/simulation.hpp"
#include "tests/catch.hpp"
#include "tests/unit/toy_solver.hpp"

namespace spillway::test {
namespace {

// The first cell of every plane of every ring, advanced a whole level at a time.
class WholeGrid {
 public:
  explicit WholeGrid(const Problem& problem)
      : problem_(&problem), rings_(problem.scheme.rings.size()) {
    for (int ring = 0; ring < std::ssize(rings_); ++ring) {
      for (int z = 0; z < planes(); ++z) rings_[ring].push_back(first_value(ring, z, 0));
    }
    history.push_back(rings_[0]);
  }

  void advance() {
    const Scheme& scheme = problem_->scheme;
    for (int stage = 0; stage < scheme.levels_in(1); ++stage) {
      const auto before = rings_;
      for (int z = 0; z < planes(); ++z) {
        const Word value =
            level_value(*problem_, stage, std::ssize(history), z,
                        [&](int ring, int at) { return before[ring][wrap(at, planes())]; });
        for (const int ring : scheme.levels[stage].writes) rings_[ring][z] = value + ring;
      }
    }
    if (scheme.swap) std::swap(rings_[scheme.swap->first], rings_[scheme.swap->second]);
    history.push_back(rings_[0]);
  }

  [[nodiscard]] const std::vector<Word>& ring(int index) const { return rings_[index]; }

  std::vector<std::vector<Word>> history;  // Ring 0 at each step.

 private:
  [[nodiscard]] int planes() const { return problem_->grid.cells.z; }

  const Problem* problem_;
  std::vector<std::vector<Word>> rings_;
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

// Everything that a pass may not rely on: the window, the scratch rings, the seams and the ghosts.
void poison(Simulation& simulation, const Scheme& scheme, Mode mode) {
  for (const RingView& seam : simulation.state().seams())
    std::memset(seam.data, 0xEE, seam.slots * seam.plane_bytes);
  for (int ring = 0; ring < std::ssize(scheme.rings); ++ring) {
    const RingView view = simulation.state().rings().at(ring);
    const FieldKind holds = scheme.rings[ring].holds;
    if (holds == FieldKind::scratch || mode == Mode::streamed) {
      std::memset(view.data, 0xEE, view.slots * view.plane_bytes);
    }
    const PlaneRange stored = simulation.domain().stored();
    for (int z = stored.begin; z < stored.end && holds == FieldKind::state; ++z) {
      if (simulation.domain().owned().contains(z)) continue;
      std::memset(simulation.state().home(ring).plane(z), 0xEE, view.plane_bytes);
    }
  }
}

// True if the engine gives what the whole grid gives, in its observers and at the end.
bool matches_whole_grid(unsigned seed, const std::function<void(Schedule&)>& tamper = {}) {
  std::mt19937 random(seed);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const std::vector<Scheme> schemes = toy_schemes();
  const Problem problem{.grid = {{2, 1, between(0, 3) == 0 ? between(1, 5) : between(6, 90)}},
                        .periodic = {false, false, between(0, 1) == 1},
                        .scheme = schemes[seed % schemes.size()],
                        .sum_bytes = sizeof(Word)};
  const bool leaps = seed % (2 * schemes.size()) == 0;
  Sweep sweep{static_cast<Mode>(between(0, 2)), between(1, 9), between(1, leaps ? 24 : 6),
              between(1, 3), leaps ? 3 : 1};
  sweep.joined = sweep.mode == Mode::streamed && problem.periodic[2] && !leaps &&
                 2 * problem.scheme.ghosts_for(sweep.depth) <= problem.grid.cells.z &&
                 between(0, 3) > 0;
  const int every = leaps ? between(1, 12) : 1;

  const MpiCommunicator comm;
  const auto device = open_cpu();
  ToySolver solver(problem);
  const auto kernels = solver.kernels(nullptr);
  const Domain domain(comm, problem.grid.cells.z, problem.periodic[2],
                      sweep.ghosts(problem.scheme));
  Simulation simulation(solver, domain, *device, *kernels, {sweep, {.managed_window = never}}, {});
  simulation.start_afresh();
  std::vector<std::vector<Word>> observed;
  simulation.recorder().add(
      observe_sums(simulation.context(), OutputInterval(every), [&](Index, auto record) {
        const auto* words = reinterpret_cast<const Word*>(record.data());
        observed.emplace_back(words, words + problem.grid.cells.z);
      }));

  WholeGrid expected(problem);
  for (int pass = 0; pass < 3; ++pass) {
    const int steps = between(1, sweep.depth);
    poison(simulation, problem.scheme, sweep.mode);
    simulation.recorder().expect(pass == 0 ? 0 : simulation.step() + 1, simulation.step() + steps,
                                 simulation.clock());
    simulation.queue_pass(steps, [&](Schedule schedule) {
      if (tamper) tamper(schedule);
      return random_legal_order(schedule, random);
    });
    simulation.recorder().deliver(never);
    for (int step = 0; step < steps; ++step) expected.advance();
  }

  bool same = std::ssize(observed) == simulation.step() / every + 1;
  for (std::size_t i = 0; i < observed.size(); ++i)
    same = same && observed[i] == expected.history[i * every];
  for (const int ring : problem.scheme.rings_holding(FieldKind::state)) {
    for (int z = 0; z < problem.grid.cells.z; ++z) {
      same = same && *simulation.state().home(ring).plane<Word>(z) == expected.ring(ring)[z];
    }
  }
  return same;
}

TEST_CASE("Any legal order of a schedule gives the whole grid's result") {
  for (unsigned seed = 0; seed < 2500; ++seed) {
    CAPTURE(seed);
    REQUIRE(matches_whole_grid(seed));
  }
}

TEST_CASE("The random orders find a missing dependency") {
  for (const Action forgetful :
       {Action::fetch, Action::level, Action::copy_back, Action::observe, Action::release,
        Action::start_halo, Action::save_seam, Action::load_seam}) {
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

TEST_CASE("A streamed pass repeats no work, and lets its three lanes run at once") {
  const Scheme scheme = toy_schemes()[0];
  const Schedule schedule =
      make_schedule(scheme, {Mode::streamed, 8, 6}, {200, false, 1}, 0, Strides(6, 1));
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
  CHECK(planes[Action::level] == 6 * 200);
  CHECK(planes[Action::release] == 200);
}

TEST_CASE("A joined pass computes and observes each plane of a periodic grid once a step") {
  const Sweep sweep{.mode = Mode::streamed, .slab = 8, .depth = 20, .joined = true};
  const Schedule schedule =
      make_schedule(toy_schemes()[0], sweep, {50, true, 1}, 0, Strides(20, 1));
  std::map<Action, std::map<int, int>> visits;
  for (const Operation& operation : schedule.operations) {
    for (int z = operation.planes.begin; z < operation.planes.end; ++z)
      ++visits[operation.action][z + operation.shift];
  }
  CHECK(!visits.contains(Action::start_halo));
  REQUIRE(visits[Action::level].size() == 50);
  for (int z = 0; z < 50; ++z) {
    CHECK(visits[Action::level][z] == 20);
    CHECK(visits[Action::observe][z] == 21);
  }
}

TEST_CASE("Leaps stop at each step that is observed") {
  const auto every = [](int period) { return [=](int step) { return step % period == 0; }; };
  CHECK(make_strides({.leap = 3}, 12, every(100)) == Strides{3, 3, 3, 3});
  CHECK(make_strides({.leap = 3}, 12, every(7)) == Strides{1, 3, 3, 1, 1, 3});
  CHECK(make_strides({.leap = 3}, 12, every(4)) == Strides{1, 3, 1, 3, 1, 1, 1, 1});
  CHECK(make_strides({.leap = 1}, 3, every(100)) == Strides{1, 1, 1});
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
