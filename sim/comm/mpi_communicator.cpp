#include "sim/comm/mpi_communicator.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "io/base/interruption.hpp"
#include "io/base/stopwatch.hpp"
#include "sim/comm/tags.hpp"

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
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

// The innermost launcher counts, since mpirun may itself have been started by srun.
long launched_tasks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* tasks = std::getenv(name)) return std::strtol(tasks, nullptr, 10);
  }
  return 1;
}

// A rank whose share of some work has failed sends an empty message with this tag to all others.
constexpr int failure_tag = 32767;

// Ends this rank's share of some work, because another rank's has failed.
struct Abandoned : std::exception {};

bool has_failure_notice() {
  int found = 0;
  check(MPI_Iprobe(MPI_ANY_SOURCE, failure_tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
  return found != 0;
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
  } catch (const std::filesystem::filesystem_error& error) {
    if (error.path1().empty()) return failure("{}", error.what());
    return failure("{}: {}", error.path1().string(), error.code().message());
  } catch (const std::exception& error) {
    return failure("{}", error.what());
  }
}

MpiSession::MpiSession() : started_(launched_as_mpi()) {
  int provided = 0, count = 1;
  if (started_) {
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    check(MPI_Comm_size(MPI_COMM_WORLD, &count));
  }
  if (count > 1 || launched_tasks() <= 1) return;
  if (started_) MPI_Finalize();
  throw bad_input(
      "the launcher started {} tasks that cannot reach each other; use srun --mpi=pmix, or the "
      "mpirun of the MPI that spillway was built with",
      launched_tasks());
}

MpiSession::~MpiSession() {
  if (started_) MPI_Finalize();
}

MpiCommunicator::MpiCommunicator() {
  int started = 0, count = 0;
  check(MPI_Initialized(&started));
  uses_mpi_ = started != 0;
  if (!uses_mpi_) return;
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

void MpiCommunicator::abort(Exit code) {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  std::_Exit(static_cast<int>(code));
}

std::vector<int> MpiCommunicator::node_ranks() const {
  std::vector<int> ranks;
  for (int other = 0; other < size(); ++other) {
    if (nodes_[other] == nodes_[rank_]) ranks.push_back(other);
  }
  return ranks;
}

void MpiCommunicator::agree(const std::function<void()>& work) const {
  Exit code = Exit::finished;
  std::string message;
  bool notifies = false;
  try {
    // Short work is left to finish, so that which rank reports does not depend on timing.
    const InterruptionScope listening([this, since_look = Stopwatch()]() mutable {
      if (size() == 1 || since_look.seconds() < 1) return;
      since_look = {};
      if (has_failure_notice()) throw Abandoned();
    });
    work();
  } catch (const Abandoned&) {
    code = Exit::finished;  // The rank that failed has the error.
  } catch (const std::exception& thrown) {
    const Error error = current_error();
    code = error.code();
    message = error.what();
    notifies = dynamic_cast<const AgreedError*>(&thrown) == nullptr;
  }
  Messages notices;
  for (int to = 0; to < size() && notifies; ++to) {
    if (to != rank_) notices.send(to, failure_tag, {});
  }
  const auto first = static_cast<int>(min(code == Exit::finished ? size() : rank_));
  if (first == size()) return;
  for (Index others = sum(notifies ? 1 : 0) - (notifies ? 1 : 0); others > 0; --others) {
    notices.receive(MPI_ANY_SOURCE, failure_tag, {});
  }
  notices.wait();
  code = from_rank(code, first);
  message = from_rank(message, first);
  throw AgreedError(code, first == 0 ? message : fmt::format("rank {}: {}", first, message));
}

// Open MPI and MPICH both have this function, in headers of different names.
bool MpiCommunicator::takes_device_pointers() {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
}

void MpiCommunicator::barrier() const {
  if (size() > 1) check(MPI_Barrier(MPI_COMM_WORLD));
}

Index MpiCommunicator::min(Index value) const {
  return size() > 1 ? reduce(value, MPI_INT64_T, MPI_MIN) : value;
}

double MpiCommunicator::max(double value) const {
  return size() > 1 ? reduce(value, MPI_DOUBLE, MPI_MAX) : value;
}

Index MpiCommunicator::sum(Index value) const {
  return size() > 1 ? reduce(value, MPI_INT64_T, MPI_SUM) : value;
}

void MpiCommunicator::add_up(std::span<Index> values) const {
  if (size() == 1 || values.empty()) return;
  in_pieces(values, [](Index* data, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  });
}

void MpiCommunicator::merge(std::span<std::byte> bytes) const {
  if (size() == 1 || bytes.empty()) return;
  in_pieces(bytes, [](std::byte* data, int count) {
    return MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  });
}

void MpiCommunicator::merge_on_root(std::span<std::byte> bytes) const {
  if (size() == 1 || bytes.empty()) return;
  struct Block {
    Index offset;
    std::array<std::byte, 504> values;
  };
  const auto part_at = [&](Index offset) {
    return bytes.subspan(offset, std::min(sizeof Block::values, bytes.size() - offset));
  };
  std::vector<Block> blocks;
  for (Index offset = 0; offset < std::ssize(bytes) && !is_root(); offset += sizeof Block::values) {
    const auto part = part_at(offset);
    if (std::ranges::count(part, std::byte{}) < std::ssize(part))
      std::ranges::copy(part, blocks.emplace_back(Block{offset, {}}).values.begin());
  }
  Messages messages;
  std::size_t count = blocks.size();
  const auto count_bytes = std::as_writable_bytes(std::span(&count, 1));
  if (!is_root()) {
    messages.send(0, tags::merge, count_bytes);
    messages.send(0, tags::merge, std::as_bytes(std::span(blocks)));
    return messages.wait();
  }
  for (int from = 1; from < size(); ++from) {
    messages.receive(from, tags::merge, count_bytes);
    messages.wait();
    blocks.resize(count);
    messages.receive(from, tags::merge, std::as_writable_bytes(std::span(blocks)));
    messages.wait();
    for (const Block& block : blocks) {
      const auto part = part_at(block.offset);
      std::transform(part.begin(), part.end(), block.values.begin(), part.begin(), std::bit_or{});
    }
  }
}

void MpiCommunicator::broadcast(std::span<std::byte> bytes, int from) const {
  if (size() == 1 || bytes.empty()) return;
  in_pieces(bytes, [from](std::byte* data, int count) {
    return MPI_Bcast(data, count, MPI_BYTE, from, MPI_COMM_WORLD);
  });
}

std::string MpiCommunicator::from_rank(std::string text, int from) const {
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
