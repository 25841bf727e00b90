#include "sim/comm/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace spillway {
namespace {

// MPI counts are ints.
constexpr std::size_t max_message_bytes = std::size_t{1} << 30;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw failure("MPI failed: {}", text.data());
}

// An empty span is one empty piece.
template <class Byte, class Act>
void in_pieces(std::span<Byte> bytes, const Act& act) {
  do {
    const std::size_t count = std::min(bytes.size(), max_message_bytes / sizeof(Byte));
    check(act(bytes.data(), static_cast<int>(count)));
    bytes = bytes.subspan(count);
  } while (!bytes.empty());
}

bool launched_as_mpi() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}) {
    if (std::getenv(name) != nullptr) return true;
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (tasks != nullptr && std::string_view(tasks) != "1") {
    throw bad_input("srun started {} tasks that cannot reach each other; use srun --mpi=pmix",
                    tasks);
  }
  return false;
}

template <class T>
T reduce(T value, MPI_Datatype type, MPI_Op operation) {
  check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, MPI_COMM_WORLD));
  return value;
}

}  // namespace

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return failure("out of host memory; ask for more, or use more nodes");
  } catch (const std::exception& error) {
    return failure("{}", error.what());
  }
}

World::World() : uses_mpi_(launched_as_mpi()) {
  if (!uses_mpi_) return;
  int provided = 0, count = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank_));
  check(MPI_Comm_size(MPI_COMM_WORLD, &count));
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
  int first = rank_;
  check(MPI_Bcast(&first, 1, MPI_INT, 0, node));
  check(MPI_Comm_free(&node));
  nodes_.resize(count);
  check(MPI_Allgather(&first, 1, MPI_INT, nodes_.data(), 1, MPI_INT, MPI_COMM_WORLD));
}

World::~World() {
  if (uses_mpi_) MPI_Finalize();
}

void World::abort(Exit code) {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  std::_Exit(static_cast<int>(code));
}

std::vector<int> World::node_ranks() const {
  std::vector<int> ranks;
  for (int other = 0; other < size(); ++other) {
    if (nodes_[other] == nodes_[rank_]) ranks.push_back(other);
  }
  return ranks;
}

void World::agree(const std::function<void()>& work) const {
  Exit code = Exit::finished;
  std::string message;
  try {
    work();
  } catch (const std::exception&) {
    const Error error = current_error();
    code = error.code();
    message = error.what();
  }
  const auto first = static_cast<int>(min(code == Exit::finished ? size() : rank_));
  if (first == size()) return;
  code = from_rank(code, first);
  message = from_rank(message, first);
  throw AgreedError(code, first == 0 ? message : fmt::format("rank {}: {}", first, message));
}

void World::barrier() const {
  if (size() > 1) check(MPI_Barrier(MPI_COMM_WORLD));
}

Index World::min(Index value) const {
  return size() > 1 ? reduce(value, MPI_INT64_T, MPI_MIN) : value;
}

double World::max(double value) const {
  return size() > 1 ? reduce(value, MPI_DOUBLE, MPI_MAX) : value;
}

Index World::sum(Index value) const {
  return size() > 1 ? reduce(value, MPI_INT64_T, MPI_SUM) : value;
}

void World::add_up(std::span<Index> values) const {
  if (size() == 1 || values.empty()) return;
  in_pieces(values, [](Index* data, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  });
}

void World::merge(std::span<std::byte> bytes) const {
  if (size() == 1 || bytes.empty()) return;
  in_pieces(bytes, [](std::byte* data, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  });
}

void World::broadcast(std::span<std::byte> bytes, int from) const {
  if (size() == 1 || bytes.empty()) return;
  in_pieces(bytes, [from](std::byte* data, int count) {
    return MPI_Bcast(data, count, MPI_BYTE, from, MPI_COMM_WORLD);
  });
}

std::string World::from_rank(std::string text, int from) const {
  text.resize(from_rank(text.size(), from));
  broadcast(std::as_writable_bytes(std::span(text)), from);
  return text;
}

struct Messages::Requests {
  std::vector<MPI_Request> pending;
};

Messages::Messages() : requests_(std::make_unique<Requests>()) {}
Messages::~Messages() = default;

void Messages::send(int to, int tag, std::span<const std::byte> bytes) {
  in_pieces(bytes, [&](const std::byte* data, int count) {
    return MPI_Isend(data, count, MPI_BYTE, to, tag, MPI_COMM_WORLD,
                     &requests_->pending.emplace_back());
  });
}

void Messages::receive(int from, int tag, std::span<std::byte> bytes) {
  in_pieces(bytes, [&](std::byte* data, int count) {
    return MPI_Irecv(data, count, MPI_BYTE, from, tag, MPI_COMM_WORLD,
                     &requests_->pending.emplace_back());
  });
}

void Messages::wait() {
  auto& pending = requests_->pending;
  if (pending.empty()) return;
  check(MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE));
  pending.clear();
}

}  // namespace spillway
