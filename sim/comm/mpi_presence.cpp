#include "sim/comm/mpi_presence.hpp"

#include <mpi.h>

#include <cstdlib>

#include "io/base/error.hpp"

namespace spillway {

bool has_mpi() { return MPI_VERSION > 0; }

void require_mpi_if_launched() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  // srun sets MPI's variables even for a single task, which needs no MPI.
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  const bool is_launched = is_set("OMPI_COMM_WORLD_SIZE") || is_set("MPI_LOCALNRANKS") ||
                           (tasks != nullptr ? std::strtol(tasks, nullptr, 10) > 1
                                             : is_set("PMI_RANK") || is_set("PMIX_RANK"));
  if (has_mpi() || !is_launched) return;
  throw bad_input(
      "this build of spillway has no MPI, but mpirun or srun started it on ranks. Start it alone, "
      "or build it from source with your MPI, as docs/install.md describes");
}

}  // namespace spillway
