#include "sim/plan/plan_report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/base/quantities.hpp"

namespace spillway {
namespace {

std::string describe_sweep(const Placement& placement) {
  const Sweep& sweep = placement.plan.sweep;
  std::string text = fmt::format("{}: slabs of {} planes, {} steps per pass", sweep.store.name,
                                 sweep.slab, sweep.depth);
  if (sweep.wraps) text += sweep.has_seams ? ", seams passed between ranks" : ", ends joined";
  if (sweep.streams_sparse) text += ", boundary data streamed";
  if (sweep.store.longest_lead > 1)
    text += fmt::format(", prefetch {} planes ahead", sweep.lead * sweep.slab);
  if (!placement.tiles.empty())
    text += fmt::format(", tiles of {}", fmt::join(placement.tiles, " and "));
  return text;
}

std::string describe_steps(const CostEstimate& ahead, double time_step) {
  if (ahead.is_open_ended) {
    return fmt::format("of {:.6g}, until it settles; time and disk below are for {} of them",
                       time_step, format_count(ahead.steps));
  }
  if (ahead.may_settle_sooner)
    return fmt::format("{} of {:.6g}, or fewer if it settles", format_count(ahead.steps),
                       time_step);
  return fmt::format("{}{} of {:.6g}", ahead.steps_are_a_guess ? "perhaps " : "",
                     format_count(ahead.steps), time_step);
}

}  // namespace

Facts plan_facts(const Case& study, const Placement& placement, const std::string& machine) {
  const Problem& problem = study.problem();
  const Extent n = problem.shown_grid().in_users_axes().cells;
  const Plan& plan = placement.plan;
  const CostEstimate& ahead = placement.estimate;
  const char* each = placement.ranks > 1 ? " per rank" : "";

  Facts facts{
      {"grid", fmt::format("{} x {} x {} = {} cells, spacing {:.6g}", n.x, n.y, n.z,
                           format_count(n.volume()), problem.grid.in_users_axes().spacing[0])}};
  if (problem.grid.axes.are_swapped())
    facts.back().text += fmt::format("; swept along {}", problem.grid.axes.name(2));
  std::ranges::remove_copy_if(study.model->facts, std::back_inserter(facts), &Fact::is_warning);
  facts.push_back({"steps", describe_steps(ahead, problem.time_step)});
  facts.push_back({"machine", placement.ranks > 1
                                  ? fmt::format("{} ranks on {}", placement.ranks, machine)
                                  : machine});
  facts.push_back({"mode", describe_sweep(placement)});
  facts.push_back(
      {"memory",
       fmt::format("state {}; device {} and host {}{}", format_bytes(problem.state_bytes()),
                   format_bytes(plan.footprint.device), format_bytes(plan.footprint.host), each)});
  if (const Homes& homes = plan.sweep.homes; homes.on_device > 0) {
    facts.back().text +=
        fmt::format("; {} of the state stays on the device",
                    format_bytes(homes.on_device * problem.persistent_plane_bytes()));
  }
  if (ahead.spool_bytes > 0) {
    facts.back().text += fmt::format("; files are written from a copy of up to {}{}",
                                     format_bytes(ahead.spool_bytes),
                                     plan.sweep.store.has_window ? ", if memory is to spare" : "");
  }
  if (plan.footprint.disk > 0) {
    const double passes = 3600 / (plan.seconds_per_step * plan.sweep.depth);
    const Index written = plan.sweep.homes.on_disk * problem.plane_bytes(FieldKind::state);
    facts.push_back(
        {"spill", fmt::format("{} in {}{}; {} written an hour, if the disk moves {} a second",
                              format_bytes(plan.footprint.disk),
                              study.settings.execution.spill_directory.string(), each,
                              format_bytes(std::llround(passes * static_cast<double>(written))),
                              format_bytes(std::llround(assumed_disk_rate)))});
  }
  std::string speed = fmt::format("{} MLUPS", format_count(std::llround(ahead.mlups)));
  if (plan.sweep.store.has_window) {
    speed += fmt::format(" ({:.0f} % of resident)", 100 * plan.share_of_resident());
  }
  // Managed pages are taken to move as fast as pinned copies do, which is the best they can.
  const bool is_bound = plan.footprint.managed > 0;
  facts.push_back(
      {"expect", fmt::format("{}{}, {}{} of stepping", is_bound ? "at most " : "", speed,
                             is_bound ? "at least " : "", format_duration(ahead.seconds))});
  if (ahead.setup_seconds)
    facts.back().text += fmt::format(" after {} of set-up", format_duration(*ahead.setup_seconds));
  facts.push_back(
      {"ask for", fmt::format("--mem={}G{}, and {} of disk", divide_up(ahead.job_bytes(), GiB),
                              placement.ranks > 1 ? " for each rank on a node" : "",
                              format_bytes(ahead.disk_bytes))});
  return facts;
}

Json plan_entries(const Problem& problem, const Plan& plan) {
  return {{"busy_ranks", plan.ranks},
          {"sweep_axis", std::string{problem.grid.axes.name(2)}},
          {"memory_mode", plan.sweep.store.name},
          {"slab_planes", plan.sweep.slab},
          {"steps_per_pass", plan.sweep.depth},
          {"state_bytes", problem.state_bytes()},
          {"device_bytes", plan.footprint.device},
          {"host_bytes", plan.footprint.host},
          {"spill_bytes", plan.footprint.disk},
          {"repeated_work", plan.repeated_work}};
}

WordList plan_warnings(const Case& study, const Placement& placement) {
  WordList warnings = study.warnings;
  for (const Fact& fact : study.model->facts) {
    if (fact.is_warning()) warnings.push_back(fact.text);
  }
  const Plan& plan = placement.plan;
  const Index pause = study.settings.steps_between_pauses();
  const bool pauses = pause < study.settings.last_step;
  if (plan.is_cut_short && !pauses) {
    warnings.push_back(fmt::format(
        "the run has too few steps to hide the transfers: expect {:.0f} % of the resident speed. "
        "For the speed of a longer run, plan that run",
        100 * plan.share_of_resident()));
  } else if (plan.better_budget && !plan.is_cut_short) {
    warnings.push_back(fmt::format(
        "a device budget of {} is too small to hide the transfers: expect {:.0f} % of the resident "
        "speed. {} would be enough for 90 %",
        format_bytes(placement.budgets.device), 100 * plan.share_of_resident(),
        format_bytes(*plan.better_budget + *plan.better_budget / 100)));
  }
  if (plan.sweep.store.has_window && pauses && pause <= plan.sweep.depth &&
      (study.settings.plan.depth ? pause < plan.sweep.depth : !plan.hides_transfers())) {
    warnings.push_back(
        fmt::format("output of the whole state every {} steps cuts the passes short, which slows "
                    "the run; write snapshots and checkpoints less often",
                    pause));
  }
  if (plan.sweep.store.prefetch == Prefetch::whole && study.settings.device_budget &&
      !placement.budgets.device_is_host) {
    warnings.emplace_back(
        "memory.device_budget does not hold with memory.prefetch = \"whole\", which fills the card "
        "until the driver evicts; use \"progressive\" to keep to the budget");
  }
  if (const double slowdown = fp64_slowdown(study.problem(), placement.rates); slowdown > 1.25) {
    warnings.push_back(
        fmt::format("this card has few FP64 units, which makes the run about {:.1f} times slower "
                    "than its memory "
                    "allows; set run.precision = \"fp32\" if that is accurate enough",
                    slowdown));
  }
  if (const Index beside = placement.estimate.beside_state_bytes,
      all = placement.estimate.host_bytes;
      beside > program_bytes && all > placement.budgets.host) {
    warnings.push_back(fmt::format(
        "traces, views and geometry take up to {} beside the state, so each rank may need {} of "
        "host memory, but has {}; give the job more, or record less",
        format_bytes(beside), format_bytes(all), format_bytes(placement.budgets.host)));
  }
  const int planes = study.problem().grid.cells.z;
  if (plan.ranks < std::min(placement.ranks, planes)) {
    warnings.push_back(fmt::format(
        "this grid is faster on {0} of the {1} ranks, so the others idle; ask for only {0}, or "
        "name a memory.mode to use all",
        plan.ranks, placement.ranks));
  } else if (placement.ranks > planes) {
    warnings.push_back(
        fmt::format("the grid is split along {} and has {} plane{}, so {} of the {} ranks idle; a "
                    "longer grid.sweep_axis would use more",
                    study.problem().grid.axes.name(2), planes, planes == 1 ? "" : "s",
                    placement.ranks - planes, placement.ranks));
  }
  return warnings;
}

}  // namespace spillway
