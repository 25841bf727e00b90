#include "sim/physics/wave/receivers.hpp"

#include <algorithm>
#include <cmath>

#include "io/output/output_folder.hpp"
#include "sim/physics/wave/trace_observer.hpp"

namespace spillway::wave {
namespace {

// The receivers that have some fault.
struct FaultyRows {
  Index count = 0;
  std::size_t first = 0;

  void add(std::size_t row) {
    if (count++ == 0) first = row;
  }
  [[nodiscard]] std::string share_of(std::size_t all) const {
    return fmt::format("{} of the {}", format_count(count), format_count(static_cast<Index>(all)));
  }
};

}  // namespace

Receivers::Receivers(std::shared_ptr<const Spread> spread, const Acoustics& waves, int number)
    : spread_(std::move(spread)), waves_(&waves), number_(number) {
  const auto arrival = earliest_arrival(shot().outline());
  for (Index row = 0; row < spread_->count(); ++row) {
    const Point& at = positions_.emplace_back(spread_->position(row, shot().position()));
    shot().padded.require_inside(at, [&] { return spread_->table.place(row); });
    is_deaf_.push_back(shot().padded.is_on_free_face(at) || arrival(at) >= end_time());
  }
  stated_positions_ = in_users_axes(positions_, spread_->axes);
}

void Receivers::check(const Setting& file) const {
  FaultyRows on_face, too_far;
  for (std::size_t row = 0; row < positions_.size(); ++row) {
    if (is_deaf_[row])
      (shot().padded.is_on_free_face(positions_[row]) ? on_face : too_far).add(row);
  }
  if (on_face.count > 0) {
    const std::string problem = fmt::format(
        "{} receivers lie on a free face, where the pressure is held at zero, so their traces are "
        "all zero. The first is at {}; move them inside, by a sample or more",
        on_face.share_of(positions_.size()), spread_->table.place(on_face.first));
    if (on_face.count == std::ssize(positions_)) throw file.error("{}", problem);
    file.warn("{}", problem);
  }
  if (too_far.count > 0 && end_time() > 0) {
    file.warn(
        "no wave reaches {} receivers by time {:.4g}, when their traces end. The first, at {}, "
        "hears nothing before {:.4g}; run for longer",
        too_far.share_of(positions_.size()), end_time(), spread_->table.place(too_far.first),
        earliest_arrival(shot().outline())(positions_[too_far.first]));
  }
}

Facts Receivers::report(Index /*step*/, Json& /*results*/) const {
  if (std::ssize(samples_) < spread_->samples) return {};
  std::vector<float> peaks(positions_.size());
  for (const std::vector<float>& values : samples_) {
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      peaks[i] = std::isnan(values[i]) ? INFINITY : std::max(peaks[i], std::abs(values[i]));
    }
  }
  // The stencil sends faint values ahead of a wave, so a trace without an arrival is not quite
  // zero.
  const double faint = 1e-10 * strongest_start(shot().outline()).pressure;
  FaultyRows empty, overflowing;
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    if (std::isinf(peaks[i])) overflowing.add(i);
    if (peaks[i] <= faint && !is_deaf_[i]) empty.add(i);
  }
  if (overflowing.count > 0) {
    return {
        Fact::warning(fmt::format("{} traces are not finite, since SEG-Y holds no more than 3e38. "
                                  "The first is trace {}; scale the sources down",
                                  overflowing.share_of(peaks.size()), overflowing.first + 1))};
  }
  if (empty.count == 0) return {};
  return {Fact::warning(fmt::format(
      "{} traces are all zero, or nearly so. The first is trace {}; run for longer, or check the "
      "sources and the speeds",
      empty.share_of(peaks.size()), empty.first + 1))};
}

std::unique_ptr<Observer> Receivers::observer(const ObserverContext& context) {
  return observe_traces(context, OutputInterval(static_cast<double>(spread_->stride)), *waves_,
                        positions_, [this](Index step, std::vector<float> values) {
                          samples_.resize(step / spread_->stride);
                          samples_.push_back(std::move(values));
                        });
}

void Receivers::save(std::vector<double>& history) const {
  history.reserve(history.size() + samples_.size() * positions_.size());
  for (const auto& values : samples_) history.insert(history.end(), values.begin(), values.end());
}

void Receivers::restore(Index /*step*/, HistoryReader& history) {
  samples_.clear();
  for (auto row = history.take(positions_.size()); row.size() == positions_.size();
       row = history.take(row.size()))
    samples_.emplace_back(row.begin(), row.end());
}

void Receivers::write_files(const std::filesystem::path& folder) const {
  spread_->format.write(OutputNames{folder}.traces(), gather());
}

std::string Receivers::traces() const {
  return spread_->format.traces(gather(), 0, spread_->count());
}

}  // namespace spillway::wave
