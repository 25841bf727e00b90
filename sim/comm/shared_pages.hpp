// Pinned host memory that other ranks of the node read where it lies, with no copy through MPI.
#pragma once

#include <map>
#include <set>

#include "sim/comm/mpi_communicator.hpp"
#include "sim/comm/partition.hpp"
#include "sim/device/device.hpp"

namespace spillway {

class SharedPages {
 public:
  // Each rank offers a block, and opens those of its `sources`. That fails across nodes, and where
  // the system keeps processes apart; messages must then do. Collective.
  SharedPages(const MpiCommunicator& comm, Device& device, Index bytes,
              const std::set<int>& sources);

  [[nodiscard]] std::byte* own() const { return own_.data(); }
  // Null unless it has been opened.
  [[nodiscard]] std::byte* of(int source) const {
    return opened_.contains(source) ? opened_.at(source).data() : nullptr;
  }
  [[nodiscard]] bool is_read_by(int rank) const { return readers_.contains(rank); }
  // For a route that starts or ends at this rank.
  [[nodiscard]] bool serves(const Route& route) const {
    return route.from == rank_ ? is_read_by(route.to) : of(route.from) != nullptr;
  }

  // These send and await empty messages, which say that this rank's block is ready, or that it has
  // done with those of its sources.
  void tell_readers(int tag) const;
  void await_sources(int tag) const;
  void release_sources(int tag) const;

 private:
  int rank_;
  Buffer own_;
  std::map<int, Buffer> opened_;
  std::set<int> readers_;
};

}  // namespace spillway
