// The [receivers] table, and the traces that they record.
#pragma once

#include "sim/solvers/wave/padded_grid.hpp"

namespace spillway::wave {

class Receivers {
 public:
  static constexpr std::size_t max_count = 1'000'000;

  // Refuses an interval that is not a whole number of steps, and a run too long for SEG-Y.
  Receivers(const Deck& deck, const PaddedGrid& padded, double time_step);

  [[nodiscard]] const std::vector<Point>& positions() const { return positions_; }
  [[nodiscard]] Index device_bytes() const;
  [[nodiscard]] Fact fact() const;
  [[nodiscard]] WordList warnings() const;

  // It records into this object.
  std::unique_ptr<Observer> observer(const Instruments& instruments, bool fp64);

  // The samples so far, for checkpoints.
  void save(std::vector<double>& history) const;
  void restore(std::span<const double> history);

  void write(const std::filesystem::path& file, const Point& source) const;

 private:
  const PaddedGrid* padded_;
  std::vector<Point> positions_;
  double interval_;
  Index stride_;  // In steps.
  Index planned_samples_ = 0;
  std::vector<std::vector<float>> samples_;  // [sample][receiver], on every rank.
};

}  // namespace spillway::wave
