// The one home of HDF5 calls.
#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/base/communicator.hpp"
#include "io/base/file.hpp"
#include "io/base/grid.hpp"
#include "io/base/value_type.hpp"

namespace spillway::hdf5 {

// Readers and writers start the library themselves. A program that uses MPI calls this first, or a
// parallel HDF5 ties its clean-up to MPI's, and that clean-up crashes after a failed write.
void start_library();

using Shape = std::vector<Index>;

// An open HDF5 identifier.
class Handle {
 public:
  explicit Handle(std::int64_t id = -1) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator std::int64_t() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

// A new file that all ranks write together. Rank 0 lays it out with HDF5, and each rank then writes
// its own byte ranges with plain calls, so no rank can be left waiting inside a library. Objects
// are named by their path, and groups are made as needed.
class Writer {
 public:
  // Starts the file under a temporary name. `bytes` is the size of its data. `lay_out` runs on rank
  // 0 and makes the objects; `fill` calls `write` on every rank. What fits in `spool` is only
  // copied there, and a thread writes it. If anything fails, all ranks throw and no file is left.
  Writer(std::filesystem::path file, Index bytes, const Communicator& comm,
         const std::function<void(Writer&)>& lay_out, const std::function<void(Writer&)>& fill,
         std::span<std::byte> spool = {});
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  // Removes a file that was not published.
  ~Writer();

  [[nodiscard]] std::span<std::byte> spool_left() const { return spool_; }
  // Whether this rank's thread is still writing.
  [[nodiscard]] bool is_busy() const;
  // Waits until every rank's bytes are on the disk, and gives the file its name. Collective.
  void publish();

  void group(const std::string& path);
  void dataset(const std::string& path, ValueType type, const Shape& shape);

  // Text is stored as a dataset, since an attribute holds only 64 KiB.
  void text(const std::string& path, const std::string& text);

  // An attribute of one value is a scalar.
  void attribute(const std::string& path, const std::string& name, std::span<const Index> values);
  void attribute(const std::string& path, const std::string& name, std::span<const double> values);
  void attribute(const std::string& path, const std::string& name, const std::string& text);

  // Writes `count` rows along the first dimension, from row `first` on.
  void write(const std::string& path, Index first, Index count, const void* data);
  // Writes a run of a dataset's bytes.
  void write_run(const std::string& path, Index offset, std::span<const std::byte> bytes);

 private:
  struct Piece {
    Index offset;
    std::span<const std::byte> bytes;
  };

  void write_now(const Piece& piece);
  void write_spooled();
  void discard();
  void make_file(const std::function<void(Writer&)>& lay_out);
  const File& raw();
  void attribute(const std::string& path, const std::string& name, std::int64_t type,
                 std::size_t count, const void* data);

  std::filesystem::path final_path_, path_;
  const Communicator* comm_;
  bool is_published_ = false;
  Handle file_;
  std::optional<File> raw_;
  // For each dataset, its offset in the file and the bytes of a row.
  std::map<std::string, std::pair<Index, Index>> places_;
  std::span<std::byte> spool_;  // What is left of it.
  std::vector<Piece> spooled_;
  std::future<void> written_;
};

// A file that one rank reads on its own. Failures are bad input.
class Reader {
 public:
  explicit Reader(std::filesystem::path file);

  [[nodiscard]] bool has(const std::string& path) const;
  // The paths of all datasets that are arrays of numbers.
  [[nodiscard]] std::vector<std::string> arrays() const;
  [[nodiscard]] Shape shape(const std::string& path) const;
  [[nodiscard]] int value_bytes(const std::string& path) const;
  [[nodiscard]] std::string text(const std::string& path) const;
  [[nodiscard]] Index integer(const std::string& path, const std::string& attribute) const;
  [[nodiscard]] double real(const std::string& path, const std::string& attribute) const;
  [[nodiscard]] Point point(const std::string& path, const std::string& attribute) const;

  // Reads `count` rows along the first dimension, converted to `type`.
  void read(const std::string& path, ValueType type, Index first, Index count, void* data) const;
  // The same for a block with a start and a count along every dimension.
  void read(const std::string& path, ValueType type, const Shape& first, const Shape& counts,
            void* data) const;

 private:
  void read_attribute(const std::string& path, const std::string& name, ValueType type, int count,
                      void* values) const;

  std::filesystem::path path_;
  Handle file_;
};

}  // namespace spillway::hdf5
