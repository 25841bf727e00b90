#include "sim/execute/recorder.hpp"

#include <algorithm>

#include "io/base/quantities.hpp"

namespace spillway {

Index Recorder::reach(Index first, Index last) const {
  constexpr double comfortable_bytes = 32 * MiB;
  double bytes_per_step = 0;
  for (const auto& observer : observers_) {
    if (!observer->interval().is_on()) continue;
    bytes_per_step += static_cast<double>(observer->record_bytes()) /
                      std::max(1.0, observer->interval().period());
  }
  const double steps = comfortable_bytes / std::max(bytes_per_step, 1.0);
  return std::min(last, first + static_cast<Index>(steps));
}

void Recorder::reserve(Index step, Observer& observer) {
  due_.emplace(step, Record{&observer, used_});
  used_ += round_up<Index>(observer.record_bytes(), alignof(std::max_align_t));
}

void Recorder::make_room() {
  if (used_ > arena_.size()) {
    arena_ = {};
    arena_ = device_->allocate(Space::host, std::max(used_ + used_ / 2, MiB));
  }
  std::fill_n(arena_.data(), used_, std::byte{});
}

void Recorder::expect(Index first, Index last, const Clock& clock) {
  for (const auto& observer : observers_) {
    const OutputInterval& interval = observer->interval();
    for (Index step = interval.next(first, clock); step <= last;
         step = interval.next(step + 1, clock)) {
      reserve(step, *observer);
    }
  }
  make_room();
}

void Recorder::expect(Index step, Observer& observer) {
  reserve(step, observer);
  make_room();
}

void Recorder::observe(Index step, const FieldViews& views, PlaneRange planes) {
  const auto [first, last] = due_.equal_range(step);
  for (auto at = first; at != last; ++at) {
    at->second.observer->observe(step, views, planes, arena_.data() + at->second.offset);
  }
}

void Recorder::deliver(Index end) {
  comm_->merge(arena_.bytes().first(std::exchange(used_, 0)));
  for (const auto& [step, record] : std::exchange(due_, {})) {
    if (step >= end) break;
    record.observer->deliver(step, arena_.data() + record.offset);
  }
}

}  // namespace spillway
