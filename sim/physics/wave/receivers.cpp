#include "sim/physics/wave/receivers.hpp"

#include <algorithm>
#include <cmath>

#include "io/input/number_table.hpp"
#include "io/output/output_folder.hpp"
#include "io/output/segy_gather.hpp"
#include "kernels/wave/sampling.hpp"
#include "sim/physics/wave/time_step.hpp"
#include "sim/physics/wave/trace_observer.hpp"

namespace spillway::wave {
namespace {

std::vector<Point> positions_in(const NumberTable& table, const Setting& file,
                                const PaddedGrid& padded) {
  std::array<std::optional<std::size_t>, 3> columns;
  if (!table.has_names()) {
    if (table.columns().size() != columns.size()) {
      throw bad_input("{}: has {} columns; give three, or name x, y and z in a row above",
                      table.place(0), table.columns().size());
    }
    std::ranges::copy(table.columns(), columns.begin());
  }
  for (int axis = 0; axis < 3 && table.has_names(); ++axis) {
    columns.at(axis) = table.column(std::string(1, "xyz"[axis]));
    if (!columns.at(axis) && padded.model().cells[axis] > 1) {
      throw file.error("{} has no column called {}; name x, y and z in the row above the numbers",
                       file.input_file().string(), "xyz"[axis]);
    }
  }
  std::vector<Point> positions(table.rows(), padded.model().centre(0, 0, 0));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const auto column = columns.at(axis))
        positions[row].at(axis) = table.number(row, *column);
    }
    padded.require_inside(positions[row], [&] { return table.place(row); });
  }
  return positions;
}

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

Receivers::Receivers(const Deck& deck, const Shot& shot, FieldId pressure)
    : shot_(&shot),
      pressure_(pressure),
      start_pressure_(strongest_start(shot.outline()).pressure),
      interval_(deck["receivers"]["interval"].positive(shot.time_step)),
      stride_(std::llround(interval_ / shot.time_step)) {
  const double time_step = shot.time_step;
  const Setting interval = deck["receivers"]["interval"];
  if (std::abs(static_cast<double>(stride_) * time_step / interval_ - 1) > 1e-9) {
    throw interval.error(
        "is {}, which is not a whole number of steps of {}; set run.time_step to {:.12g}, or "
        "remove that",
        interval_, time_step, interval_ / std::ceil(interval_ / time_step));
  }
  planned_samples_ = planned_steps(deck["run"], time_step) / stride_ + 1;
  if (planned_samples_ > segy::max_count) {
    throw interval.error(
        "the run would record {} samples, but a SEG-Y trace holds {}; make this {:.9g} or more",
        planned_samples_, segy::max_count,
        interval_ * static_cast<double>(divide_up(planned_samples_, segy::max_count)));
  }
  if (planned_samples_ == 1 && shot.end_time > 0) {
    interval.warn(
        "is {:.6g}, but the run ends at time {:.6g}, so the traces hold only time 0; check its "
        "unit",
        interval_, shot.end_time);
  }
  read_positions(deck["receivers"]["file"], shot.outline());
}

void Receivers::read_positions(const Setting& file, const ShotOutline& shot) {
  const NumberTable table(file.input_file(), {"x", "y", "z"}, max_count);
  positions_ = positions_in(table, file, shot.padded);
  if (const auto& doubt = table.doubt()) file.warn("{}", *doubt);

  const auto arrival = earliest_arrival(shot);
  const double end = static_cast<double>(planned_samples_ - 1) * interval_;
  FaultyRows on_face, too_far;
  for (std::size_t row = 0; row < positions_.size(); ++row) {
    const bool is_held = shot.padded.is_on_free_face(positions_[row]);
    is_deaf_.push_back(is_held || arrival(positions_[row]) >= end);
    if (is_deaf_.back()) (is_held ? on_face : too_far).add(row);
  }
  if (on_face.count > 0) {
    const std::string problem = fmt::format(
        "{} receivers lie on a free face, where the pressure is held at zero, so their traces are "
        "all "
        "zero. The first is at {}; move them inside, by a sample or more",
        on_face.share_of(positions_.size()), table.place(on_face.first));
    if (on_face.count == std::ssize(positions_)) throw file.error("{}", problem);
    file.warn("{}", problem);
  }
  if (too_far.count > 0 && end > 0) {
    file.warn(
        "no wave reaches {} receivers by time {:.4g}, when their traces end. The first, at {}, "
        "hears "
        "nothing before {:.4g}; run for longer",
        too_far.share_of(positions_.size()), end, table.place(too_far.first),
        arrival(positions_[too_far.first]));
  }
}

void Receivers::describe_to(Model& model) const {
  constexpr Index bookkeeping_per_receiver = 400;
  const Index count = std::ssize(positions_), samples = count * planned_samples_;
  Overhead& overhead = model.overhead;
  // A checkpoint holds the samples as doubles, and takes a second copy of those to sum them.
  overhead.host_bytes +=
      samples * Index{sizeof(float) + 2 * sizeof(double)} + count * bookkeeping_per_receiver;
  overhead.record_bytes += count * most_taps * Index{sizeof(float)} / stride_;
  overhead.history_bytes += samples * Index{sizeof(double)};
  overhead.file_bytes += segy::gather_bytes(count, planned_samples_);
  model.problem.observer_device_bytes +=
      count * Index{sizeof(Footprint) + most_taps * sizeof(Patch)};

  model.facts.push_back(
      {"receivers", fmt::format("{}, each with {} samples {:.6g} apart; the traces take {}",
                                format_count(count), format_count(planned_samples_), interval_,
                                format_bytes(samples * Index{sizeof(float)}))});
  if (segy::holds_interval(interval_)) return;
  model.add_warnings(
      {fmt::format("the receivers' interval of {:.6g} is not a whole number of microseconds from 1 "
                   "to {}. traces.sgy "
                   "holds it exactly only in a word of SEG-Y revision 2, which many programs "
                   "ignore; set receivers.interval",
                   interval_, segy::max_count)});
}

Facts Receivers::report(Index /*step*/, Json& /*results*/) const {
  if (std::ssize(samples_) < planned_samples_) return {};
  std::vector<float> peaks(positions_.size());
  for (const std::vector<float>& values : samples_) {
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      peaks[i] = std::isnan(values[i]) ? INFINITY : std::max(peaks[i], std::abs(values[i]));
    }
  }
  // The stencil sends faint values ahead of a wave, so a trace without an arrival is not quite
  // zero.
  const double faint = 1e-10 * start_pressure_;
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
  return observe_traces(context, OutputInterval(static_cast<double>(stride_)), pressure_,
                        shot_->padded, positions_, shot_->fp64,
                        [this](Index step, std::vector<float> values) {
                          samples_.resize(step / stride_);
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
  const Point source = shot_->sources.empty() ? Point{} : shot_->sources.front().position;
  segy::write_gather(OutputNames{folder}.traces(), {source, positions_, interval_, samples_});
}

}  // namespace spillway::wave
