// Stands in for MPI's header in a build without it. MPI then never counts as started, so the
// communicator has one rank and passes no messages. A new call to MPI needs its name here.
#pragma once

#include <stdexcept>

// NOLINTBEGIN(readability-identifier-naming)
inline constexpr int MPI_VERSION = 0, MPI_SUCCESS = 0, MPI_MAX_ERROR_STRING = 1;

using MPI_Comm = int;
using MPI_Datatype = int;
using MPI_Op = int;
using MPI_Request = int;

inline constexpr int MPI_ANY_SOURCE{}, MPI_BOR{}, MPI_BYTE{}, MPI_COMM_NULL{},
    MPI_COMM_TYPE_SHARED{}, MPI_COMM_WORLD{}, MPI_DOUBLE{}, MPI_ERRORS_RETURN{}, MPI_INFO_NULL{},
    MPI_INT{}, MPI_INT64_T{}, MPI_IN_PLACE{}, MPI_MAX{}, MPI_MIN{}, MPI_STATUSES_IGNORE{},
    MPI_STATUS_IGNORE{}, MPI_SUM{}, MPI_THREAD_FUNNELED{};

namespace without_mpi {

inline constexpr auto does_nothing = [](const auto&...) { return MPI_SUCCESS; };
inline constexpr auto needs_ranks = [](const auto&...) -> int {
  throw std::logic_error("this build has no MPI, yet one rank called it; please report this");
};

}  // namespace without_mpi

inline int MPI_Initialized(int* started) {
  *started = 0;
  return MPI_SUCCESS;
}

inline int MPI_Comm_size(MPI_Comm /*comm*/, int* size) {
  *size = 1;
  return MPI_SUCCESS;
}

inline constexpr auto MPI_Abort = without_mpi::does_nothing;
inline constexpr auto MPI_Comm_set_errhandler = without_mpi::does_nothing;
inline constexpr auto MPI_Finalize = without_mpi::does_nothing;
inline constexpr auto MPI_Init_thread = without_mpi::does_nothing;

inline constexpr auto MPI_Allgather = without_mpi::needs_ranks;
inline constexpr auto MPI_Allreduce = without_mpi::needs_ranks;
inline constexpr auto MPI_Barrier = without_mpi::needs_ranks;
inline constexpr auto MPI_Bcast = without_mpi::needs_ranks;
inline constexpr auto MPI_Comm_free = without_mpi::needs_ranks;
inline constexpr auto MPI_Comm_rank = without_mpi::needs_ranks;
inline constexpr auto MPI_Comm_split_type = without_mpi::needs_ranks;
inline constexpr auto MPI_Error_string = without_mpi::needs_ranks;
inline constexpr auto MPI_Iprobe = without_mpi::needs_ranks;
inline constexpr auto MPI_Irecv = without_mpi::needs_ranks;
inline constexpr auto MPI_Isend = without_mpi::needs_ranks;
inline constexpr auto MPI_Waitall = without_mpi::needs_ranks;
// NOLINTEND(readability-identifier-naming)
