#include "sim/run/rehearsal.hpp"

#include "io/base/quantities.hpp"
#include "sim/device/kernel_cache.hpp"
#include "sim/execute/simulation.hpp"

namespace spillway {
namespace {

constexpr Index most_state_bytes = GiB;
constexpr double most_seconds = 0.5;
// To load the program and to end it, which no clock inside it sees. Most of a GPU's goes to the
// driver. They are the wall clock less the plan for short examples, on an EPYC and on an H100.
constexpr double unseen_cpu_seconds = 0.03, unseen_gpu_seconds = 0.17;

void add_monitors(const Case& study, Simulation& simulation) {
  const auto add = [&](const Monitor& monitor) {
    if (!study.settings.monitor.is_on() || monitor.columns.empty()) return;
    simulation.recorder().add(
        monitor.observer(simulation.context(), study.settings.monitor, [](Index, auto) {}));
  };
  std::ranges::for_each(study.model->monitors, add);
  add(probe_monitor(*study.model, study.settings.tables.probes));
}

// Over stretches that grow as a run's do, and without the first, which warms the caches. It gives
// nothing if the case ends or diverges in that one.
std::optional<double> seconds_per_step(const Case& study, Simulation& simulation, int depth) {
  const MpiCommunicator& comm = simulation.domain().comm();
  std::optional<double> mean;
  double seconds = 0;
  Index warm = 0;
  while (seconds < most_seconds && simulation.step() < study.settings.last_step &&
         !simulation.clock().has_ended(simulation.step())) {
    const Index from = simulation.step();
    const Convergence now =
        study.model->stop ? study.model->stop->convergence(from) : Convergence{};
    const Index steps =
        mean ? std::min<Index>(4 * from, std::llround(0.4 * most_seconds / *mean)) : 0;
    const Stopwatch watch;
    if (now.reached || simulation.advance(std::min(study.settings.last_step, now.next_test),
                                          std::max<Index>(depth, steps)))
      break;
    if (from == 0) {
      warm = simulation.step();
    } else {
      seconds += comm.max(watch.seconds());
      mean = seconds / static_cast<double>(simulation.step() - warm);
    }
  }
  return mean;
}

}  // namespace

void rehearse(const Case& study, const MpiCommunicator& comm, Machine& machine,
              const Stopwatch& since_launch, Placement& placement) {
  const Plan& plan = placement.plan;
  const Problem& problem = study.problem();
  if (placement.ranks != comm.size() || plan.sweep.store.has_window ||
      problem.state_bytes() > most_state_bytes ||
      plan.seconds_per_step * plan.sweep.depth > most_seconds)
    return;
  const Domain domain = domain_of(problem, comm, plan);
  if (study.model->geometry) study.model->geometry->prepare(domain);
  Simulation simulation(*study.model, domain, *machine.device, placement.kernels, plan,
                        study.settings.execution);
  simulation.clock().end_at(study.settings.end_time);
  simulation.start_afresh();
  comm.agree([&] { add_monitors(study, simulation); });
  const double elapsed = comm.max(since_launch.seconds());
  const double setup_seconds = elapsed - comm.max(seconds_filling_kernel_cache());
  CostEstimate& estimate = placement.estimate;
  if (const auto seconds = seconds_per_step(study, simulation, plan.sweep.depth)) {
    if (const Clock& clock = simulation.clock(); clock.is_adaptive())
      estimate = estimate_cost(study, plan, placement.budgets, clock.likely_end(simulation.step()));
    estimate.mlups = static_cast<double>(problem.grid.cells.volume()) / *seconds * 1e-6;
    estimate.seconds = static_cast<double>(estimate.steps) * *seconds;
  }
  estimate.setup_seconds =
      setup_seconds + (machine.device->is_gpu() ? unseen_gpu_seconds : unseen_cpu_seconds);
}

}  // namespace spillway
