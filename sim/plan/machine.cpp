#include "sim/plan/machine.hpp"

#include <omp.h>

#include <cstdlib>

#include "sim/comm/gpu_lock.hpp"
#include "sim/device/gpus.hpp"
#include "sim/device/host_limits.hpp"

namespace spillway {
namespace {

void check_threads(const MpiCommunicator& comm, Machine& machine) {
  const int fair = fair_threads(comm);
  machine.threads = omp_get_max_threads();
  // With OMP_PROC_BIND, the mask is that of the first thread alone.
  if (omp_get_proc_bind() != omp_proc_bind_false) return;
  if (machine.threads > fair) {
    machine.warnings.push_back(fmt::format(
        "{} threads share {} core{} on each rank; unset OMP_NUM_THREADS, or launch with "
        "--bind-to none or more cores per task",
        machine.threads, fair, fair == 1 ? "" : "s"));
  } else if (granted_cores().size() == 1 && core_quota() / machine.ranks_on_node > 1 &&
             std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) {
    machine.warnings.emplace_back("mpirun has bound each rank to one core; add --bind-to none");
  }
}

}  // namespace

int fair_threads(const MpiCommunicator& comm) {
  const std::vector<int> cores = granted_cores(), neighbours = comm.node_ranks();
  const auto all = comm.gather<int>(cores);
  const auto sharers = std::ranges::count_if(neighbours, [&](int rank) {
    return std::ranges::find_first_of(cores, all[rank]) != cores.end();
  });
  const Index fair = std::min(std::ssize(cores) / sharers, core_quota() / std::ssize(neighbours));
  return static_cast<int>(std::max<Index>(fair, 1));
}

Machine open_machine(const MpiCommunicator& comm, Backend backend) {
  Machine machine;
  const std::vector<int> neighbours = comm.node_ranks();
  machine.ranks_on_node = static_cast<int>(neighbours.size());
  check_threads(comm, machine);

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

}  // namespace spillway
