#include "sim/plan/placement.hpp"

#include <omp.h>

#include <cstdlib>

#include "io/base/quantities.hpp"
#include "sim/device/gpus.hpp"
#include "sim/device/host_limits.hpp"
#include "sim/plan/calibration.hpp"

namespace spillway {
namespace {

// Left for the operating system, MPI and the program itself.
constexpr double host_share = 0.95;

void share_cores(const MpiCommunicator& comm, Machine& machine) {
  const std::vector<int> cores = granted_cores();
  const auto all = comm.gather<int>(cores);
  const auto sharers = static_cast<int>(std::ranges::count_if(comm.node_ranks(), [&](int rank) {
    return std::ranges::find_first_of(cores, all[rank]) != cores.end();
  }));
  const int quota = core_quota() / machine.ranks_on_node;
  const int fair = std::max(1, std::min(static_cast<int>(cores.size()) / sharers, quota));
  if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(fair);
  machine.threads = omp_get_max_threads();
  // With OMP_PROC_BIND, the mask is that of the first thread alone.
  if (omp_get_proc_bind() != omp_proc_bind_false) return;
  if (machine.threads > fair) {
    machine.warnings.push_back(fmt::format(
        "{} threads share {} core{} on each rank; unset OMP_NUM_THREADS, or launch with "
        "--bind-to none or more cores per task",
        machine.threads, fair, fair == 1 ? "" : "s"));
  } else if (cores.size() == 1 && quota > 1 && std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) {
    machine.warnings.emplace_back("mpirun has bound each rank to one core; add --bind-to none");
  }
}

Budgets read_budgets(const Settings& settings, const MpiCommunicator& comm, const Machine& machine) {
  comm.barrier();  // Until every rank has its context and kernels.
  const auto host = static_cast<Index>(host_share * static_cast<double>(available_host_bytes()));
  Budgets budgets{.host = settings.host_budget.value_or(host / machine.ranks_on_node),
                  .device_is_host = !machine.device->is_gpu()};
  comm.agree([&] {
    if (!budgets.device_is_host)
      budgets.device = machine.device->spare_bytes() / machine.ranks_on_device;
  });
  budgets.device = comm.min(std::min(budgets.device, settings.device_budget.value_or(never)));
  budgets.host = comm.min(budgets.host);
  return budgets;
}

// Ranks move at the pace of the slowest.
Rates slowest(Rates rates, const MpiCommunicator& comm) {
  for (double* seconds : {&rates.level_seconds, &rates.plane_seconds})
    *seconds = comm.max(*seconds);
  for (double* rate : {&rates.link_alone, &rates.link_both, &rates.host_copy, &rates.device_copy,
                       &rates.fused_gain}) {
    *rate = -comm.max(-*rate);
  }
  rates.leap = static_cast<int>(comm.min(Index{rates.leap}));
  return rates;
}

}  // namespace

Machine open_machine(const MpiCommunicator& comm, Backend backend) {
  Machine machine;
  const std::vector<int> neighbours = comm.node_ranks();
  machine.ranks_on_node = static_cast<int>(neighbours.size());
  share_cores(comm, machine);

  GpuSurvey survey;
  comm.agree([&] {
    if (backend != Backend::cpu) survey = survey_gpus();
    if (backend == Backend::cuda && survey.gpus.empty()) {
      throw failure(
          "run.backend is \"cuda\", but there is no GPU: {}. Set it to \"auto\" or \"cpu\"",
          survey.why_none);
    }
  });
  const bool gpu = !comm.any(survey.gpus.empty());
  if (comm.any(!gpu && !survey.gpus.empty())) {
    machine.warnings.emplace_back("some ranks see no GPU, so all run on the CPU");
  }
  comm.agree([&] {
    const auto local = std::ranges::find(neighbours, comm.rank()) - neighbours.begin();
    machine.device = gpu ? open_gpu(static_cast<int>(local % std::ssize(survey.gpus))) : open_cpu();
  });

  machine.ranks_on_device = static_cast<int>(ranks_sharing(comm, *machine.device).size());
  machine.description =
      gpu ? fmt::format("{}, {} module loading", machine.device->name(), survey.module_loading)
          : fmt::format("{}, {} thread{}", machine.device->name(), machine.threads,
                        machine.threads == 1 ? "" : "s");
  if (!gpu && !survey.why_none.empty()) machine.description += " (no GPU: " + survey.why_none + ")";
  return machine;
}

Placement place(const Case& study, const MpiCommunicator& comm, Machine& machine, int ranks) {
  const Problem& problem = study.solver->problem();
  Device& device = *machine.device;
  Placement placed{.ranks = ranks};
  comm.agree([&] { placed.kernels = study.solver->kernels(device.launcher()); });
  placed.budgets = read_budgets(study.settings, comm, machine);
  PlanOptions options = study.settings.options;
  options.joined = std::getenv("SPILLWAY_JOINED") != nullptr;
  const auto plan_with = [&](Rates rates) {
    rates.has_outboxes = device.is_gpu() && study.settings.execution.try_ipc;
    rates.reads_over_link = study.settings.execution.prefetch == Prefetch::none;
    placed.rates = rates;
    comm.agree([&] {
      placed.plan = make_plan(problem, options, placed.budgets, ranks, rates);
      if (placed.plan.sweep.mode == Mode::unified) {
        require_managed(device.name(), device.can_oversubscribe(), placed.plan.footprint.managed);
      }
    });
  };
  // What cannot fit is refused before anything is allocated.
  plan_with(card_rates(find_card("h100"), problem, ranks));

  // Ranks that share a GPU take turns on it, so one of them measures it for all.
  const bool shared = comm.any(device.is_gpu() && machine.ranks_on_device > 1);
  Calibration measured;
  comm.agree([&] {
    if (shared && !comm.is_root()) return;
    measured = calibrate(device, *placed.kernels, problem, problem.partition(ranks).owned(0).size(),
                         std::min(placed.budgets.device, placed.budgets.host));
  });
  if (shared) {
    constexpr double switch_seconds = 300e-6;
    measured = comm.from_rank(measured);
    measured.rates.exchange_seconds += switch_seconds;
    for (double* time : {&measured.rates.level_seconds, &measured.rates.plane_seconds,
                         &measured.rates.exchange_seconds}) {
      *time *= comm.max(machine.ranks_on_device);
    }
  }
  // For tests, since timing would choose the same kernel for every small case.
  if (const char* forced = std::getenv("SPILLWAY_TILE")) {
    measured.tile = static_cast<int>(std::strtol(forced, nullptr, 10));
    measured.rates.leap = placed.kernels->leap();
    measured.rates.fused_gain = problem.fused_gain;
  }
  measured.tile =
      std::clamp(measured.tile, 0, static_cast<int>(placed.kernels->tiles().size()) - 1);
  placed.kernels->use_tile(measured.tile);
  placed.tile = placed.kernels->tiles().at(measured.tile);
  if (ranks > 1 && ranks == comm.size()) {
    const Index bytes = std::min({64 * MiB, 16 * problem.plane_bytes(FieldKind::state),
                                  placed.budgets.device / 8, placed.budgets.host / 8});
    measure_halos(comm, device, std::max(bytes, KiB), study.settings.execution.try_ipc, measured.rates);
  }
  plan_with(slowest(measured.rates, comm));
  return placed;
}

Placement place(const Case& study, const Card& card, int ranks) {
  const Settings& settings = study.settings;
  Placement placed{.ranks = ranks,
                   .budgets = {std::min(card.memory_bytes, settings.device_budget.value_or(never)),
                               settings.host_budget.value_or(never)},
                   .rates = card_rates(card, study.solver->problem(), ranks)};
  if (!settings.execution.try_ipc) placed.rates.peer = 0, placed.rates.has_outboxes = false;
  placed.rates.reads_over_link = settings.execution.prefetch == Prefetch::none;
  placed.plan =
      make_plan(study.solver->problem(), settings.options, placed.budgets, ranks, placed.rates);
  return placed;
}

Domain domain_of(const Case& study, const MpiCommunicator& comm, const Plan& plan) {
  const Problem& problem = study.solver->problem();
  return {comm, problem.grid.cells.z, problem.periodic[2], plan.sweep.ghosts(problem.scheme)};
}

}  // namespace spillway
