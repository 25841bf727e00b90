// Output files that survive a crash.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway {

// An open file descriptor. Every failure throws, naming the file.
class File {
 public:
  File(std::filesystem::path path, int open_flags);
  File(File&& other) noexcept
      : path_(std::move(other.path_)),
        descriptor_(std::exchange(other.descriptor_, -1)),
        is_written_(other.is_written_) {}
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] Index size() const;
  // Fewer bytes come back only at the end of the file.
  [[nodiscard]] std::string read_at(Index offset, Index bytes) const;

  void write(std::string_view bytes) const;
  void write_at(Index offset, std::string_view bytes) const;
  // Puts `new_end` in place of the file's last bytes, `old_end`. A failure leaves the file as it
  // was.
  void replace_end(std::string_view old_end, std::string_view new_end) const;
  void truncate(Index size) const;
  void sync() const;
  // Unlike the destructor, this reports an error that the file system has held back.
  void close();

  // Syncs, and has the system forget its copy of the file's pages.
  void drop_cache() const;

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
  bool is_written_;
};

// The name under which `file` is written until it is complete.
std::filesystem::path temporary_name(const std::filesystem::path& file);

// Renames the temporary file, which must be synced already, and makes the new name durable.
void publish(const std::filesystem::path& file);

// Replaces a file in one step: a reader, or a crash, meets the old content or the new.
void replace_file(const std::filesystem::path& file, std::string_view content);
// The same for content that `fill` writes piece by piece.
void write_file(const std::filesystem::path& file, const std::function<void(const File&)>& fill);

// Both are empty for a path that does not exist, and throw for one that cannot be read.
std::string file_content(const std::filesystem::path& file);
std::vector<std::filesystem::path> folder_entries(const std::filesystem::path& folder);

// Throws unless the disk that will hold `file` has room for it.
void require_space(const std::filesystem::path& file, Index bytes);

// Bytes per second that reach the disk under `folder`, from writing and syncing a trial file.
double measure_write_rate(const std::filesystem::path& folder, Index bytes);

}  // namespace spillway
