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
  Arena& arena = observer.serves_root_alone() ? for_root_ : for_all_;
  due_.emplace(step, Record{&observer, &arena, arena.used});
  arena.used += round_up<Index>(observer.record_bytes(), alignof(std::max_align_t));
}

void Recorder::make_room() {
  for (Arena* arena : {&for_all_, &for_root_}) {
    if (arena->used > arena->buffer.size()) {
      arena->buffer = {};
      arena->buffer = device_->allocate(Space::host, std::max(arena->used + arena->used / 2, MiB));
    }
    std::fill_n(arena->buffer.data(), arena->used, std::byte{});
  }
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
    at->second.observer->observe(step, views, planes, at->second.data());
  }
}

void Recorder::deliver(Index end) {
  comm_->merge(for_all_.buffer.bytes().first(std::exchange(for_all_.used, 0)));
  comm_->merge_on_root(for_root_.buffer.bytes().first(std::exchange(for_root_.used, 0)));
  for (const auto& [step, record] : std::exchange(due_, {})) {
    if (step >= end) break;
    record.observer->deliver(step, record.data());
  }
}

}  // namespace spillway
