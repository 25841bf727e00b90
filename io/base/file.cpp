#include "io/base/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"
#include "io/base/stopwatch.hpp"

namespace spillway {

namespace fs = std::filesystem;

File::File(fs::path path, int open_flags)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), open_flags | O_CLOEXEC, 0666)),
      is_written_((open_flags & (O_WRONLY | O_RDWR | O_DIRECTORY)) != 0) {
  check(descriptor_ >= 0);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::check(bool succeeded) const {
  if (succeeded) return;
  const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  throw failure("{}: cannot be {}: {}{}", path_.string(), is_written_ ? "written" : "read",
                std::strerror(errno), full ? "; free some space and run again with --resume" : "");
}

Index File::size() const {
  struct stat status{};
  check(::fstat(descriptor_, &status) == 0);
  return status.st_size;
}

std::string File::read_at(Index offset, Index bytes) const {
  std::string content(bytes, '\0');
  Index done = 0;
  while (done < bytes) {
    const ssize_t count = ::pread(descriptor_, &content[done], bytes - done, offset + done);
    check(count >= 0 || errno == EINTR);
    if (count == 0) break;
    if (count > 0) done += count;
  }
  content.resize(done);
  return content;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void File::write_at(Index offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(count), offset += count;
  }
}

void File::replace_end(std::string_view old_end, std::string_view new_end) const {
  const Index old_size = size(), offset = old_size - std::ssize(old_end);
  try {
    write_at(offset, new_end);
  } catch (const Error&) {
    truncate(old_size);
    write_at(offset, old_end);
    throw;
  }
}

void File::truncate(Index size) const { check(::ftruncate(descriptor_, size) == 0); }

void File::sync() const { check(::fsync(descriptor_) == 0 || errno == EINVAL); }

void File::close() { check(::close(std::exchange(descriptor_, -1)) == 0 || errno == EINTR); }

void File::drop_cache() const {
  sync();
  ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

void File::reserve(Index bytes) const {
  check(::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, bytes) == 0 ||
        (errno != ENOSPC && errno != EDQUOT && errno != EFBIG));
}

void File::start_sync(Index offset, Index bytes) const {
  // Only a hint: `sync` reports what goes wrong.
  ::sync_file_range(descriptor_, offset, bytes, SYNC_FILE_RANGE_WRITE);
}

bool File::try_lock() const {
  // A file system that has no locks must not stop every run.
  return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

fs::path temporary_name(const fs::path& file) { return fs::path(file) += ".tmp"; }

void publish(const fs::path& file) {
  std::error_code problem;
  fs::rename(temporary_name(file), file, problem);
  if (problem) throw failure("{}: cannot be written: {}", file.string(), problem.message());
  File(fs::absolute(file).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void replace_file(const fs::path& file, std::string_view content) {
  write_file(file, [&](const File& out) { out.write(content); });
}

void write_file(const fs::path& file, const std::function<void(const File&)>& fill) {
  try {
    File temporary(temporary_name(file), O_WRONLY | O_CREAT | O_TRUNC);
    fill(temporary);
    temporary.sync();
    temporary.close();
    publish(file);
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove(temporary_name(file), ignored);
    throw;
  }
}

std::string file_content(const fs::path& file) {
  if (!fs::exists(file)) return {};
  const File in(file, O_RDONLY);
  return in.read_at(0, in.size());
}

std::vector<fs::path> folder_entries(const fs::path& folder) {
  std::error_code problem;
  const fs::directory_iterator entries(folder, problem);
  if (problem && problem != std::errc::no_such_file_or_directory &&
      problem != std::errc::not_a_directory) {
    throw failure("{}: cannot be read: {}", folder.string(), problem.message());
  }
  return {entries, {}};
}

void require_space(const fs::path& file, Index bytes) {
  std::error_code unknown;
  const auto space = fs::space(fs::absolute(file).parent_path(), unknown);
  if (!unknown && space.capacity > 0 && std::cmp_less(space.available, bytes)) {
    throw failure(
        "{}: needs {}, but the disk has {} free; free some space and run again with "
        "--resume",
        file.string(), format_bytes(bytes), format_bytes(Index(space.available)));
  }
}

double measure_write_rate(const fs::path& folder, Index bytes) {
  std::string block(std::min(bytes, 16 * MiB), '\0');
  std::minstd_rand random;  // Some disks compress.
  for (char& c : block) c = static_cast<char>(random() >> 8);
  const fs::path trial = temporary_name(folder / fmt::format("trial-{}", ::getpid()));
  const File file(trial, O_WRONLY | O_CREAT | O_EXCL);
  fs::remove(trial);
  const Stopwatch watch;
  Index written = 0;
  for (; written < bytes; written += std::ssize(block)) file.write(block);
  file.sync();
  return static_cast<double>(written) / watch.seconds();
}

}  // namespace spillway
