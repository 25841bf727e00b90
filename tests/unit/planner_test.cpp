#include <random>

#include "io/base/quantities.hpp"
#include "kernels/common/tile_columns.hpp"
#include "sim/model/output_interval.hpp"
#include "sim/plan/cards.hpp"
#include "sim/plan/planner.hpp"
#include "sim/store/stores.hpp"
#include "tests/catch.hpp"
#include "tests/unit/errors.hpp"

namespace spillway::test {
namespace {

Problem flow_problem(Extent cells) {
  Problem problem{
      .grid = {cells}, .periodic = {true, true, true}, .sum_bytes = 48, .cost = {80, 0.84}};
  const FieldId a = problem.fields.add({"a", FieldKind::state, 10});
  const FieldId b = problem.fields.add({"b", FieldKind::scratch, 10});
  problem.step.append({.stages = {{{a}, {}, {b}}}, .swaps = {{a, b}}}, problem.fields);
  return problem;
}

Plan plan_on_h100(const Problem& problem, Budgets budgets, const PlanOptions& options = {},
                  int ranks = 1) {
  return make_plan(problem, options, budgets, ranks, card_rates(find_card("h100"), problem, ranks));
}

TEST_CASE("A state that fits is resident, with no second copy") {
  const Problem problem = flow_problem({512, 512, 512});
  const Plan plan = plan_on_h100(problem, {78 * GiB});
  CHECK(plan.sweep.store.name == "resident");
  CHECK(plan.footprint.device < problem.state_bytes() * 13 / 10);
  CHECK(plan_on_h100(problem, {problem.state_bytes() * 21 / 20}).sweep.store.name == "resident");
}

TEST_CASE("Steps are fused, unless the slabs are too thin to repay the start of a kernel") {
  Problem problem = flow_problem({1024, 1024, 2400});
  problem.cost.fused = {2, 1.6, 128};
  CHECK(plan_on_h100(problem, {78 * GiB}).sweep.fused_steps == 2);
  CHECK(plan_on_h100(problem, {78 * GiB}, {.slab = 2}).sweep.fused_steps == 1);
}

TEST_CASE("A state that does not fit is streamed, in passes that hide the link") {
  const Problem problem = flow_problem({1024, 1024, 2400});
  const Plan plan = plan_on_h100(problem, {78 * GiB, 120 * GiB});
  CHECK(plan.sweep.store.name == "streamed");
  // 40 B at 27 GB/s take as long as 47 updates at 31.5 billion a second. Where memory allows,
  // a pass has a fifth to spare.
  CHECK(plan.sweep.depth >= 47 * 1.2);
  CHECK(plan.footprint.host < problem.state_bytes() * 11 / 10);
  CHECK_FALSE(plan.better_budget);
}

TEST_CASE("A state that only just fits the card and the host is no slower than a larger one") {
  const Budgets budgets{78 * GiB, 112 * GiB};
  const auto seconds_per_plane = [&](int planes) {
    return plan_on_h100(flow_problem({1024, 1024, planes}), budgets, {.may_spill = true})
               .seconds_per_step /
           planes;
  };
  CHECK(seconds_per_plane(4800) < seconds_per_plane(5000));

  const Problem problem = flow_problem({1024, 1024, 4800});
  const Index advice = plan_on_h100(problem, budgets).better_budget.value_or(0);
  CHECK(plan_on_h100(problem, {advice, budgets.host}).hides_transfers());
}

TEST_CASE("A state that the host cannot hold also uses the card, and the disk only if it may") {
  const Problem problem = flow_problem({1024, 1024, 4000});
  const Plan shared = plan_on_h100(problem, {78 * GiB, 120 * GiB}, {.may_spill = true});
  CHECK(shared.footprint.host <= 120 * GiB);
  CHECK(shared.footprint.disk == 0);
  CHECK(shared.hides_transfers());

  const Budgets small{20 * GiB, 20 * GiB};
  CHECK(says(refusal([&] { plan_on_h100(problem, small); }), "memory.spill_directory"));
  const Footprint spilled = plan_on_h100(problem, small, {.may_spill = true}).footprint;
  CHECK(std::max(spilled.device, spilled.host) <= 20 * GiB);
  CHECK(spilled.disk >= problem.state_bytes() - 40 * GiB);
  CHECK(spilled.disk < problem.state_bytes() - 10 * GiB);
}

TEST_CASE("A lone rank wraps round a periodic grid, if its budget has room for the wrap planes") {
  Problem problem = flow_problem({1024, 1024, 2400});
  const Plan plan = plan_on_h100(problem, {78 * GiB});
  CHECK(plan.sweep.wraps);
  CHECK(plan.footprint.host < problem.state_bytes() * 101 / 100);
  CHECK_FALSE(plan_on_h100(problem, {6 * GiB}).sweep.wraps);
  CHECK(plan_on_h100(problem, {40 * GiB}, {}, 2).sweep.has_seams);
  problem.periodic[2] = false;
  CHECK_FALSE(plan_on_h100(problem, {78 * GiB}).sweep.wraps);
}

// The speeds are those that `spillway bench flow large budget sweep` measured on an H100.
TEST_CASE("The planner predicts the speeds that were measured") {
  const auto mlups = [](Extent cells, Budgets budgets, const PlanOptions& options = {}) {
    const Plan plan = plan_on_h100(flow_problem(cells), budgets, options);
    return static_cast<double>(cells.volume()) / plan.seconds_per_step * 1e-6;
  };
  CHECK(mlups({512, 512, 512}, {78 * GiB}) == Approx(32600).epsilon(0.07));
  CHECK(mlups({1024, 1024, 2400}, {78 * GiB}) == Approx(30500).epsilon(0.07));
  CHECK(mlups({512, 512, 4096}, {4 * GiB}) == Approx(30500).epsilon(0.07));
  const double resident = mlups({256, 256, 512}, {78 * GiB});
  for (const auto& [steps, share] : {std::pair{8, 0.25}, {64, 0.95}}) {
    CAPTURE(steps);
    const PlanOptions options{.store = "streamed", .depth = steps};
    CHECK(mlups({256, 256, 4096}, {78 * GiB}, options) / resident ==
          Approx(share).epsilon(0.35 * (1 - share) + 0.05));
  }
}

TEST_CASE("A budget that is too small is told what would be enough") {
  const Problem problem = flow_problem({512, 512, 4096});
  const Index enough =
      plan_on_h100(problem, {problem.state_bytes() / 50}).better_budget.value_or(0);
  // A tenth was measured at 94 %. Passes of 32 steps, which were too short, hold 66 planes or more.
  CHECK(enough < problem.state_bytes() / 10);
  CHECK(enough > 66 * problem.persistent_plane_bytes());
  CHECK_FALSE(plan_on_h100(problem, {enough}).better_budget);
}

TEST_CASE("Plans keep to their budgets, and only what cannot fit is refused") {
  std::mt19937 random(7);
  int planned = 0, refused = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const auto side = [&] { return 1 + static_cast<int>(random() % 300); };
    const Problem problem = flow_problem({side(), side(), side()});
    const Index plane = problem.persistent_plane_bytes();
    const Budgets budgets{3 * problem.state_bytes() / static_cast<Index>(1 + random() % 20),
                          2 * problem.state_bytes() + 32 * plane};
    const PlanOptions options{.store = store_names()[random() % 3]};
    const int ranks = 1 + trial % 3;
    Plan plan;
    const std::string message =
        refusal([&] { plan = plan_on_h100(problem, budgets, options, ranks); });
    CAPTURE(trial, message);
    // The thinnest windows of two steps have ten planes, besides the sums and two buffers of 2 MiB.
    const Index window = 11 * plane + (options.store == "streamed" ? 0 : 8 * MiB);
    const Index own = options.store == "resident" ? problem.state_bytes() / ranks + 9 * plane : 0;
    if (budgets.device >= own + window) CHECK(message.empty());
    if (budgets.device < std::max(plane, own - 9 * plane)) CHECK(says(message, " bytes) of "));
    ++(message.empty() ? planned : refused);
    CHECK(plan.footprint.device <= budgets.device);
    CHECK(plan.footprint.host <= budgets.host);
  }
  CHECK(planned >= 15);
  CHECK(refused >= 15);
}

TEST_CASE("Prefetch leads by the transfer time and a fifth more") {
  const Problem problem = flow_problem({512, 512, 4096});
  // At 48 steps a slab computes in just over the time it takes to arrive.
  CHECK(plan_on_h100(problem, {20 * GiB}, {"unified", 64, 48}).sweep.lead == 2);
  CHECK(plan_on_h100(problem, {20 * GiB}, {"unified", 64, 64}).sweep.lead == 1);
}

TEST_CASE("Tile columns cover each plane of each tile once") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const auto up_to = [&](unsigned most) { return 1 + static_cast<int>(random() % most); };
    const int along_x = up_to(7), tiles = along_x * up_to(7);
    const PlaneRange planes = PlaneRange{0, up_to(150)}.shifted(up_to(20) - 10);
    const TileColumns columns({4 * along_x - 1, 5 * (tiles / along_x) - 2, 1}, {4, 5, up_to(70), 3},
                              planes, up_to(140));
    std::vector<int> visits(Index{tiles} * planes.size());
    for (int i = 0; i < columns.count(); ++i) {
      const auto [x, y, part] = columns[i];
      const int tile = y / 5 * along_x + x / 4;
      REQUIRE_FALSE(part.empty());
      for (int z = part.begin; z < part.end; ++z)
        ++visits.at(tile * planes.size() + z - planes.begin);
    }
    REQUIRE(std::ranges::count(visits, 1) == std::ssize(visits));
  }
}

TEST_CASE("Idle workers share the tails of a last wave, and tiles at a face start first") {
  // 9 x 40 tiles on 132 workers are two waves and 96 columns. In equal pieces, those take 48.
  constexpr int wave = 132, start_cost = 4;
  const TileColumns columns({1024, 1024, 1}, {120, 26, 256, start_cost}, {0, 45}, wave);
  std::vector<int> busy_until(wave);
  for (int i = 0; i < columns.count(); ++i) {
    const auto [x, y, planes] = columns[i];
    *std::ranges::min_element(busy_until) += start_cost + planes.size();
    if (y == 0 || y + 26 >= 1024) CHECK(i < wave);
  }
  CHECK(std::ranges::max(busy_until) == 2 * (45 + start_cost) + 36 + start_cost);
}

TEST_CASE("An output is due at the first step at or past each multiple") {
  std::vector<Index> due;
  for (Index step = 0; step <= 11; ++step) {
    if (OutputInterval(2.5).ending_at(11).is_due(step)) due.push_back(step);
  }
  CHECK(due == std::vector<Index>{0, 3, 5, 8, 10, 11});
  CHECK(OutputInterval().ending_at(11).next(0) == never);
  CHECK(first_step_at(0.3, 0.1) == 3);
  CHECK(first_step_at(0.07, 0.01) == 7);
  CHECK(first_step_at(0.301, 0.1) == 4);
}

}  // namespace
}  // namespace spillway::test
