#include "sim/plan/cost_estimate.hpp"

#include "io/base/quantities.hpp"
#include "sim/plan/resources.hpp"

namespace spillway {
namespace {

// The program, MPI, the CUDA context, and buffers that do not grow with the run.
constexpr Index program_bytes = 1536 * MiB;

std::string describe_sweep(const Placement& placement) {
  const Sweep& sweep = placement.plan.sweep;
  std::string text =
      fmt::format("{}: slabs of {} planes, {} steps per pass",
                  mode_names()[static_cast<int>(sweep.mode)], sweep.slab, sweep.depth);
  if (sweep.joined) text += ", ends joined";
  if (sweep.mode == Mode::unified)
    text += fmt::format(", prefetch {} planes ahead", sweep.lead * sweep.slab);
  if (!placement.tile.empty()) text += ", tiles of " + placement.tile;
  return text;
}

}  // namespace

CostEstimate estimate_cost(const Case& study, const Placement& placement) {
  const Plan& plan = placement.plan;
  const Index cells = study.solver->problem().grid.cells.volume();
  CostEstimate result{.mlups = static_cast<double>(cells) / plan.seconds_per_step * 1e-6,
                  .steps = study.settings.last_step};
  if (result.steps != never) result.steps *= study.solver->overhead(0).runs;
  if (const auto convergence = study.solver->convergence(0);
      convergence && convergence->likely_end < result.steps) {
    result.steps = convergence->likely_end;
    result.steps_are_a_guess = true;
  }
  if (const Problem& problem = study.solver->problem(); problem.pacing) {
    const Index by_time = first_step_at(study.settings.end_time, problem.time_step);
    result.steps_are_a_guess = by_time < result.steps && !problem.pacing->is_fixed;
    result.steps = std::min(result.steps, by_time);
  }
  result.seconds = static_cast<double>(result.steps) * plan.seconds_per_step;
  const Index host = host_bytes(study, placement);
  // The planner leaves a twentieth of the job's memory alone.
  result.host_bytes = host + host / 16 + program_bytes;
  result.disk_bytes = disk_bytes(study, result.steps);
  return result;
}

std::vector<Fact> plan_facts(const Case& study, const Placement& placement,
                             const std::string& machine) {
  const Problem& problem = study.solver->problem();
  const Extent n = problem.shown_grid().cells;
  const Plan& plan = placement.plan;
  const CostEstimate ahead = estimate_cost(study, placement);
  const char* each = placement.ranks > 1 ? " per rank" : "";

  std::vector<Fact> facts{
      {"grid", fmt::format("{} x {} x {} = {} cells, spacing {:.6g}", n.x, n.y, n.z,
                           format_count(n.volume()), problem.grid.spacing[0])}};
  std::ranges::copy(study.solver->facts(), std::back_inserter(facts));
  facts.push_back({"steps", fmt::format("{}{} of {:.6g}", ahead.steps_are_a_guess ? "perhaps " : "",
                                        format_count(ahead.steps), problem.time_step)});
  facts.push_back({"machine", placement.ranks > 1
                                  ? fmt::format("{} ranks on {}", placement.ranks, machine)
                                  : machine});
  facts.push_back({"mode", describe_sweep(placement)});
  facts.push_back(
      {"memory",
       fmt::format("state {}; device {} and host {}{}", format_bytes(problem.state_bytes()),
                   format_bytes(plan.footprint.device), format_bytes(plan.footprint.host), each)});
  std::string speed = fmt::format("{} MLUPS", format_count(std::llround(ahead.mlups)));
  if (plan.sweep.mode != Mode::resident) {
    speed += fmt::format(" ({:.0f} % of resident)", 100 * plan.share_of_resident());
  }
  // Managed pages are taken to move as fast as pinned copies do, which is the best they can.
  const bool is_bound = plan.footprint.managed > 0;
  facts.push_back(
      {"expect", fmt::format("{}{}, {}{} of stepping", is_bound ? "at most " : "", speed,
                             is_bound ? "at least " : "", format_duration(ahead.seconds))});
  facts.push_back(
      {"ask for", fmt::format("--mem={}G{}, and {} of disk", divide_up(ahead.host_bytes, GiB),
                              placement.ranks > 1 ? " for each rank on a node" : "",
                              format_bytes(ahead.disk_bytes))});
  return facts;
}

WordList plan_warnings(const Case& study, const Placement& placement) {
  WordList warnings = study.deck.warnings();
  std::ranges::copy(study.solver->warnings(), std::back_inserter(warnings));
  const Plan& plan = placement.plan;
  if (plan.better_budget) {
    warnings.push_back(fmt::format(
        "a device budget of {} is too small to hide the transfers: expect {:.0f} % of the resident "
        "speed. {} would be enough for 90 %",
        format_bytes(placement.budgets.device), 100 * plan.share_of_resident(),
        format_bytes(*plan.better_budget + *plan.better_budget / 100)));
  }
  const Index pause = study.settings.steps_between_pauses();
  if (plan.sweep.mode != Mode::resident && pause <= plan.sweep.depth &&
      (study.settings.options.depth ? pause < plan.sweep.depth : !plan.hides_transfers())) {
    warnings.push_back(
        fmt::format("output of the whole state every {} steps cuts the passes short, which slows "
                    "the run; write snapshots and checkpoints less often",
                    pause));
  }
  if (plan.footprint.managed > 0 && study.settings.execution.prefetch == Prefetch::whole &&
      study.settings.device_budget && !placement.budgets.device_is_host) {
    warnings.emplace_back(
        "memory.device_budget does not hold with memory.prefetch = \"whole\", which fills the card "
        "until the driver evicts; use \"progressive\" to keep to the budget");
  }
  if (const double slowdown = fp64_slowdown(study.solver->problem(), placement.rates);
      slowdown > 1.25) {
    warnings.push_back(
        fmt::format("this card has few FP64 units, which makes the run about {:.1f} times slower "
                    "than its memory "
                    "allows; set run.precision = \"fp32\" if that is accurate enough",
                    slowdown));
  }
  if (const Index beside = side_host_bytes(study, placement), all = host_bytes(study, placement);
      beside > program_bytes && all > placement.budgets.host) {
    warnings.push_back(fmt::format(
        "traces, views and geometry take up to {} beside the state, so each rank may need {} of "
        "host memory, but has {}; give the job more, or record less",
        format_bytes(beside), format_bytes(all), format_bytes(placement.budgets.host)));
  }
  const int planes = study.solver->problem().grid.cells.z;
  if (placement.ranks > planes) {
    warnings.push_back(
        fmt::format("the grid is split along z and has {} plane{}, so {} of the {} ranks idle",
                    planes, planes == 1 ? "" : "s", placement.ranks - planes, placement.ranks));
  }
  return warnings;
}

}  // namespace spillway
