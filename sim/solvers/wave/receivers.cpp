#include "sim/solvers/wave/receivers.hpp"

#include "io/number_table.hpp"
#include "io/segy_gather.hpp"
#include "kernels/wave/sampling.hpp"
#include "sim/solvers/wave/trace_observer.hpp"

namespace spillway::wave {
namespace {

std::vector<Point> read_positions(const Setting& file, const PaddedGrid& padded) {
  const NumberTable table(file.input_file(), {"x", "y", "z"}, Receivers::max_count);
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

Index planned_steps(const Setting& run, double time_step) {
  double steps = run["steps"] ? run["steps"].non_negative() : INFINITY;
  if (const Setting end = run["end_time"]) steps = std::min(steps, end.non_negative() / time_step);
  // A run without an end is refused later, and in better words.
  return std::isinf(steps) ? 0 : first_step_at(steps, 1);
}

}  // namespace

Receivers::Receivers(const Deck& deck, const PaddedGrid& padded, double time_step)
    : padded_(&padded),
      positions_(read_positions(deck["receivers"]["file"], padded)),
      interval_(deck["receivers"]["interval"].positive(time_step)),
      stride_(std::llround(interval_ / time_step)) {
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
}

Index Receivers::device_bytes() const {
  return std::ssize(positions_) * Index{sizeof(Footprint) + most_taps * sizeof(Patch)};
}

Fact Receivers::fact() const {
  const Index count = std::ssize(positions_);
  return {"receivers", fmt::format("{}, each with {} samples {:.6g} apart; the traces take {}",
                                   format_count(count), format_count(planned_samples_), interval_,
                                   format_bytes(count * planned_samples_ * Index{sizeof(float)}))};
}

WordList Receivers::warnings() const {
  if (segy::holds_interval(interval_)) return {};
  return {
      fmt::format("the receivers' interval of {:.6g} is not a whole number of microseconds from 1 "
                  "to {}. traces.sgy "
                  "holds it exactly only in a word of SEG-Y revision 2, which many programs "
                  "ignore; set receivers.interval",
                  interval_, segy::max_count)};
}

std::unique_ptr<Observer> Receivers::observer(const Instruments& instruments, bool fp64) {
  return observe_traces(instruments, Cadence(static_cast<double>(stride_)), *padded_, positions_,
                        fp64, [this](Index step, std::vector<float> values) {
                          samples_.resize(step / stride_);
                          samples_.push_back(std::move(values));
                        });
}

void Receivers::save(std::vector<double>& history) const {
  history.reserve(history.size() + samples_.size() * positions_.size());
  for (const auto& values : samples_) history.insert(history.end(), values.begin(), values.end());
}

void Receivers::restore(std::span<const double> history) {
  samples_.clear();
  for (; history.size() >= positions_.size(); history = history.subspan(positions_.size())) {
    samples_.emplace_back(history.begin(), history.begin() + std::ssize(positions_));
  }
}

void Receivers::write(const std::filesystem::path& file, const Point& source) const {
  segy::write_gather(file, {source, positions_, interval_, samples_});
}

}  // namespace spillway::wave
