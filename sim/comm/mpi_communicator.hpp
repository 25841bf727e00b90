// The ranks of a run, and the one home of MPI calls.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/base/communicator.hpp"
#include "io/base/error.hpp"
#include "kernels/common/hd.hpp"

namespace spillway {

// An error that every rank knows of, so they can end in order and one can report it.
class AgreedError : public Error {
 public:
  using Error::Error;
};

// The error that the exception being handled amounts to.
Error current_error();

// Starts MPI if a launcher started this process, and ends it again. A program has one, which
// outlives every `MpiCommunicator`. It refuses tasks that were launched together but cannot reach
// each other.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

 private:
  bool started_;
};

// There is one rank unless MPI has been started. Calls are collective unless they say otherwise.
class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator();
  // This rank as if there were no others.
  struct Alone {};
  explicit MpiCommunicator(Alone /*tag*/) {}
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return static_cast<int>(nodes_.size()); }
  void agree(const std::function<void()>& work) const override;
  [[nodiscard]] std::string from_root(std::string text) const override {
    return from_rank(std::move(text));
  }

  // Whether mpirun or srun started this process.
  [[nodiscard]] bool was_launched() const { return uses_mpi_; }

  // The ranks on this rank's node, in order. Not collective.
  [[nodiscard]] std::vector<int> node_ranks() const;

  // What the MPI library says of itself. Not collective.
  [[nodiscard]] static bool takes_device_pointers();

  void barrier() const;
  [[nodiscard]] Index min(Index value) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] Index sum(Index value) const;
  void add_up(std::span<Index> values) const;
  [[nodiscard]] bool any(bool value) const { return min(value ? 0 : 1) == 0; }

  // Joins buffers in which each rank has filled its own part and left the rest zero. No arithmetic
  // is done, so the result does not depend on who owns what.
  void merge(std::span<std::byte> bytes) const;
  // The same for rank 0 alone. Each other rank sends only the parts that it has filled.
  void merge_on_root(std::span<std::byte> bytes) const;

  // Every rank's items, by rank.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> gather(std::span<const T> mine) const {
    std::vector<std::vector<T>> all(size());
    for (int from = 0; from < size(); ++from) {
      if (from == rank_) all[from].assign(mine.begin(), mine.end());
      all[from].resize(from_rank(all[from].size(), from));
      broadcast(std::as_writable_bytes(std::span(all[from])), from);
    }
    return all;
  }

  template <class T>
  [[nodiscard]] T from_rank(T value, int from = 0) const {
    broadcast(std::as_writable_bytes(std::span(&value, 1)), from);
    return value;
  }
  [[nodiscard]] std::string from_rank(std::string text, int from = 0) const;

  // Ends every rank at once. Not collective.
  [[noreturn]] static void abort(Exit code);

 private:
  void broadcast(std::span<std::byte> bytes, int from) const;

  bool uses_mpi_ = false;
  int rank_ = 0;
  std::vector<int> nodes_{0};  // By rank: the first rank on its node.
};

// Messages between two ranks, in host memory. Those with one peer and tag arrive in order.
class Messages {
 public:
  Messages();
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  void send(int to, int tag, std::span<const std::byte> bytes);
  void receive(int from, int tag, std::span<std::byte> bytes);
  // Until every message so far is complete.
  void wait();

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

}  // namespace spillway
