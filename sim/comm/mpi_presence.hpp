// Whether the program was built with MPI.
#pragma once

namespace spillway {

bool has_mpi();

// In a build without MPI, refuses to go on under mpirun, or as one of several tasks of srun. Each
// copy would run the whole deck alone.
void require_mpi_if_launched();

}  // namespace spillway
