// Files that threads are still writing from a copy, while the run goes on. They get their names in
// the order in which they were started. Calls are collective.
#pragma once

#include <deque>
#include <future>

#include "io/base/stopwatch.hpp"
#include "io/hdf5/hdf5.hpp"
#include "sim/comm/mpi_communicator.hpp"
#include "sim/device/buffer.hpp"

namespace spillway {

class PendingFiles {
 public:
  // It may return null, for no file.
  using Start = std::function<std::unique_ptr<hdf5::Writer>(std::span<std::byte> spool)>;

  PendingFiles(const MpiCommunicator& comm, Index spool_bytes)
      : comm_(&comm), spool_bytes_(spool_bytes) {}

  // `bytes` is the file's size. Unless it `is_behind`, it has its name when this returns.
  void add(Index bytes, bool is_behind, const Start& start, std::function<void()> when_named);
  // Unless it `waits`, only those that all ranks have finished.
  void publish(bool waits);
  // Freeing a large file takes as long as copying the state, so a thread does it. Not collective.
  void remove(std::vector<std::filesystem::path> files);

  [[nodiscard]] Index bytes() const;
  // Of the last file, from its start to its name; 0 if there has been none.
  [[nodiscard]] double seconds_per_byte() const { return seconds_per_byte_; }

 private:
  struct Pending {
    std::unique_ptr<hdf5::Writer> writer;
    Index bytes;
    Stopwatch age;
    std::function<void()> when_named;
  };

  void await_removal();

  const MpiCommunicator* comm_;
  Index spool_bytes_;
  Buffer spool_;
  std::span<std::byte> free_;
  std::deque<Pending> files_;
  std::future<void> removal_;
  double seconds_per_byte_ = 0;
};

}  // namespace spillway
