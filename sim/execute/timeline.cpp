#include "sim/execute/timeline.hpp"

#include <fmt/ranges.h>

namespace spillway {

const char* name_of(Action action) {
  constexpr std::array names{"start halo", "finish halo", "fetch",     "level",    "copy back",
                             "observe",    "release",     "save seam", "load seam"};
  return names.at(static_cast<std::size_t>(action));
}

Timeline::Timeline(Device& device) : device_(&device), epoch_(device.event(true)) {
  epoch_->record(Stream::compute);
}

void Timeline::begin(const Operation& operation, Stream stream, Index step) {
  open_ = spans_.size() < max_operations;
  if (!open_) return;
  spans_.push_back({operation.action, stream, operation.planes, step, operation.steps > 1});
  marks_.emplace_back(device_->event(true))->record(stream);
}

void Timeline::end() {
  if (open_) marks_.emplace_back(device_->event(true))->record(spans_.back().stream);
}

void Timeline::settle() {
  if (marks_.empty()) return;
  auto span = spans_.end() - std::ssize(marks_) / 2;
  for (std::size_t i = 0; i < marks_.size(); i += 2, ++span) {
    span->start = epoch_seconds_ + marks_[i]->seconds_since(*epoch_);
    span->seconds = marks_[i + 1]->seconds_since(*marks_[i]);
  }
  // CUDA gives intervals in single precision, so they are kept short.
  epoch_seconds_ += marks_.back()->seconds_since(*epoch_);
  epoch_ = std::move(marks_.back());
  marks_.clear();
}

std::string Timeline::text(const MpiCommunicator& comm) const {
  constexpr std::array lane_names{"upload", "compute", "download"};
  const auto ranks = comm.gather<Span>(spans_);
  std::vector<std::string> events;
  for (std::size_t rank = 0; rank < ranks.size() && comm.is_root(); ++rank) {
    events.push_back(fmt::format(
        R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"rank {0}"}}}})", rank));
    for (std::size_t stream = 0; stream < lane_names.size(); ++stream) {
      events.push_back(fmt::format(
          R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})", rank,
          stream + 1, lane_names.at(stream)));
    }
    for (const Span& span : ranks[rank]) {
      events.push_back(fmt::format(
          R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},)"
          R"("args":{{"step":{},"first_plane":{},"planes":{}}}}})",
          span.is_leap ? "leap" : name_of(span.action), rank, static_cast<int>(span.stream) + 1,
          span.start * 1e6, span.seconds * 1e6, span.step, span.planes.begin, span.planes.size()));
    }
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

}  // namespace spillway
