#include "sim/output/pending_files.hpp"

#include "sim/device/host_memory.hpp"

namespace spillway {

void PendingFiles::add(Index bytes, bool is_behind, const Start& start,
                       std::function<void()> when_named) {
  is_behind = is_behind && spool_bytes_ > 0;
  comm_->agree([&] {
    await_removal();
    if (is_behind && spool_.size() == 0) spool_ = allocate_pages(spool_bytes_);
  });
  if (files_.empty()) free_ = spool_.bytes();
  const Stopwatch age;
  if (auto writer = start(is_behind ? free_ : std::span<std::byte>())) {
    if (is_behind) free_ = writer->spool_left();
    files_.push_back({std::move(writer), bytes, age, std::move(when_named)});
  }
  if (!is_behind) publish(true);
}

void PendingFiles::publish(bool waits) {
  while (!files_.empty() && (waits || !comm_->any(files_.front().writer->is_busy()))) {
    const Pending file = std::move(files_.front());
    files_.pop_front();
    file.writer->publish();
    seconds_per_byte_ = file.age.seconds() / static_cast<double>(std::max<Index>(file.bytes, 1));
    file.when_named();
  }
  if (waits) comm_->agree([&] { await_removal(); });
}

void PendingFiles::remove(std::vector<std::filesystem::path> files) {
  await_removal();
  removal_ = std::async(std::launch::async, [doomed = std::move(files)] {
    for (const auto& file : doomed) std::filesystem::remove(file);
  });
}

void PendingFiles::await_removal() {
  if (removal_.valid()) removal_.get();
}

Index PendingFiles::bytes() const {
  Index bytes = 0;
  for (const Pending& file : files_) bytes += file.bytes;
  return bytes;
}

}  // namespace spillway
