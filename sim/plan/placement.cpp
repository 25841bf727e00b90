#include "sim/plan/placement.hpp"

#include <bit>
#include <cstdlib>

#include "io/base/quantities.hpp"
#include "sim/device/host_limits.hpp"
#include "sim/plan/calibration.hpp"

namespace spillway {
namespace {

// Left for the operating system, MPI and the program itself.
constexpr double host_share = 0.95;

Budgets read_budgets(const Settings& settings, const MpiCommunicator& comm,
                     const Machine& machine) {
  comm.barrier();  // Until every rank has its context and kernels.
  const auto host = static_cast<Index>(host_share * static_cast<double>(available_host_bytes()));
  Budgets budgets{.host = settings.host_budget.value_or(host / machine.ranks_on_node),
                  .device_is_host = !machine.device->is_gpu()};
  budgets.are_one = budgets.device_is_host && !(settings.device_budget && settings.host_budget);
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
  for (double* seconds : {&rates.stage_seconds, &rates.plane_seconds})
    *seconds = comm.max(*seconds);
  for (double* rate : {&rates.link_alone, &rates.link_both, &rates.host_copy, &rates.device_copy,
                       &rates.fused_gain}) {
    *rate = -comm.max(-*rate);
  }
  rates.fused_steps = static_cast<int>(comm.min(Index{rates.fused_steps}));
  return rates;
}

// Too few planes to a rank are slower than fewer ranks, so some may be left idle.
Plan fastest_plan(int ranks, bool may_idle, const std::function<Plan(int ranks)>& plan_for) {
  constexpr double clearly_faster = 1.02;
  Plan best = plan_for(ranks);
  for (unsigned fewer = std::bit_floor(ranks - 1U); fewer > 0 && may_idle; fewer /= 2) {
    try {
      const Plan plan = plan_for(static_cast<int>(fewer));
      if (plan.seconds_per_step * clearly_faster < best.seconds_per_step) best = plan;
    } catch (const Error& error) {
      if (error.code() != Exit::bad_input) throw;
      break;  // The state does not fit on so few.
    }
  }
  return best;
}

bool is_left_to_planner(const PlanOptions& options) {
  return !options.store && !options.slab && !options.depth;
}

}  // namespace

Placement place(const Case& study, const MpiCommunicator& comm, Machine& machine, int ranks) {
  const Problem& problem = study.problem();
  Device& device = *machine.device;
  Placement placed{.ranks = ranks};
  comm.agree([&] { placed.kernels = study.model->kernels(device.launcher()); });
  placed.budgets = read_budgets(study.settings, comm, machine);
  PlanOptions options = study.settings.plan;
  options.wraps = std::getenv("SPILLWAY_JOINED") != nullptr;
  const HaloPath path = study.settings.execution.halo;
  if (path == HaloPath::mpi && device.is_gpu() && comm.size() > 1 &&
      comm.any(!MpiCommunicator::takes_device_pointers())) {
    throw AgreedError(Exit::bad_input,
                      "memory.halo is \"mpi\", but this MPI library is not CUDA-aware; load one "
                      "that is, or set it to \"auto\"");
  }
  // Ranks that share a GPU take turns on it, so one of them measures it for all.
  const bool shared = comm.any(device.is_gpu() && machine.ranks_on_device > 1);
  const bool may_idle = is_left_to_planner(options) && device.is_gpu() && !shared;
  const char* forced_ranks = std::getenv("SPILLWAY_BUSY_RANKS");  // For tests.
  const int most = forced_ranks != nullptr
                       ? std::clamp<int>(std::strtol(forced_ranks, nullptr, 10), 1, ranks)
                       : ranks;
  const auto plan_with = [&](Rates rates) {
    rates.device_boxes = device.is_gpu() || path == HaloPath::mpi ? device_boxes(path) : 0;
    placed.rates = rates;
    comm.agree([&] {
      placed.plan = fastest_plan(most, may_idle, [&](int busy) {
        return make_plan(problem, options, placed.budgets, busy, rates);
      });
      if (placed.plan.footprint.managed > 0) {
        require_managed(device.name(), device.can_oversubscribe(), placed.plan.footprint.managed);
      }
    });
  };
  // What cannot fit is refused before anything is allocated.
  plan_with(card_rates(find_card("h100"), problem, ranks));

  Calibration measured;
  comm.agree([&] {
    if (shared && !comm.is_root()) return;
    measured = calibrate(device, placed.kernels, problem, problem.partition(ranks).owned(0).size(),
                         std::min(placed.budgets.device, placed.budgets.host));
  });
  if (shared) {
    constexpr double switch_seconds = 300e-6;
    measured.rates = comm.from_rank(measured.rates);
    measured.tiles = comm.gather<int>(measured.tiles).front();
    measured.rates.exchange_seconds += switch_seconds;
    for (double* time : {&measured.rates.stage_seconds, &measured.rates.plane_seconds,
                         &measured.rates.exchange_seconds}) {
      *time *= comm.max(machine.ranks_on_device);
    }
  }
  // For tests, since timing would choose the same kernel for every small case.
  if (const char* forced = std::getenv("SPILLWAY_TILE")) {
    std::ranges::fill(measured.tiles, static_cast<int>(std::strtol(forced, nullptr, 10)));
    measured.rates.fused_steps = fusable_steps(placed.kernels);
    measured.rates.fused_gain = 10;  // Enough for the thinnest slab.
  }
  for (std::size_t i = 0; const auto& kernels : placed.kernels) {
    const WordList tiles = kernels->tiles();
    const int tile = std::clamp(measured.tiles.at(i++), 0, static_cast<int>(tiles.size()) - 1);
    kernels->use_tile(tile);
    placed.tiles.push_back(tiles[tile]);
  }
  if (ranks > 1 && ranks == comm.size()) {
    const Index bytes = std::min({64 * MiB, 16 * problem.plane_bytes(FieldKind::state),
                                  placed.budgets.device / 8, placed.budgets.host / 8});
    measure_halos(comm, device, std::max(bytes, KiB), path, measured.rates);
  }
  plan_with(slowest(measured.rates, comm));
  placed.estimate = estimate_cost(study, placed.plan, placed.budgets);
  return placed;
}

Placement place(const Case& study, const Card& card, int ranks) {
  const Settings& settings = study.settings;
  Placement placed{.ranks = ranks,
                   .budgets = {std::min(card.memory_bytes, settings.device_budget.value_or(never)),
                               settings.host_budget.value_or(never)}};
  const HaloPath path = settings.execution.halo;
  const auto rates_for = [&](int busy) {
    Rates rates = card_rates(card, study.problem(), busy);
    if (path == HaloPath::host) rates.peer = 0;
    if (path != HaloPath::ipc) rates.device_boxes = device_boxes(path);
    return rates;
  };
  placed.plan = fastest_plan(ranks, is_left_to_planner(settings.plan), [&](int busy) {
    return make_plan(study.problem(), settings.plan, placed.budgets, busy, rates_for(busy));
  });
  placed.rates = rates_for(placed.plan.ranks);
  placed.estimate = estimate_cost(study, placed.plan, placed.budgets);
  return placed;
}

Domain domain_of(const Problem& problem, const MpiCommunicator& comm, const Plan& plan) {
  Partition partition = problem.partition(plan.ranks);
  partition.lean = plan.sweep.lean(problem);
  return {comm, partition, plan.sweep.ghosts(problem.step)};
}

}  // namespace spillway
