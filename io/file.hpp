// Output files that survive a crash.
#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

#include "kernels/common/hd.hpp"

namespace spillway {

// An open file descriptor. Every failure throws, naming the file.
class File {
 public:
  File(std::filesystem::path path, int open_flags);
  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  void write(std::string_view bytes) const;
  void truncate(Index size) const;
  void sync() const;

  // Makes a folder the working directory, even one that has lost its name.
  void enter() const;

  // Sets disk space aside, where the file system can, so that later writes cannot run out of it.
  void reserve(Index bytes) const;

  // Starts writing a range to the disk without waiting for it.
  void start_sync(Index offset, Index bytes) const;

  // Takes an exclusive lock that ends with the process. False if another process holds it.
  [[nodiscard]] bool try_lock() const;

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
};

// The name under which `file` is written until it is complete.
std::filesystem::path temporary_name(const std::filesystem::path& file);

// Renames the temporary file, which must be synced already, and makes the new name durable.
void publish(const std::filesystem::path& file);

// Replaces a file in one step: a reader, or a crash, meets the old content or the new.
void replace_file(const std::filesystem::path& file, std::string_view content);

// Throws unless the disk that will hold `file` has room for it.
void require_space(const std::filesystem::path& file, Index bytes);

// Bytes per second that reach the disk under `folder`, from writing and syncing a trial file.
double measure_write_rate(const std::filesystem::path& folder, Index bytes);

}  // namespace spillway
