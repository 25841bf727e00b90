// The [receivers] table, and the traces that they record.
#pragma once

#include "sim/physics/wave/shot_checks.hpp"

namespace spillway::wave {

class Receivers {
 public:
  static constexpr std::size_t max_count = 1'000'000;

  // Refuses an interval that is not a whole number of steps, a run too long for SEG-Y, and
  // receivers that all lie on a free face. Warns of those that can be told to hear nothing.
  Receivers(const Deck& deck, const ShotOutline& shot);

  [[nodiscard]] const std::vector<Point>& positions() const { return positions_; }
  [[nodiscard]] Index device_bytes() const;
  [[nodiscard]] Fact fact() const;
  [[nodiscard]] WordList warnings() const;
  [[nodiscard]] Overhead overhead() const;

  // Warnings of finished traces that are empty or not finite, beyond those that were foreseen.
  [[nodiscard]] std::vector<Fact> inspect_traces() const;

  // It records into this object.
  std::unique_ptr<Observer> observer(const ObserverContext& context, bool fp64);

  // The samples so far, for checkpoints.
  void save(std::vector<double>& history) const;
  void restore(std::span<const double> history);

  void write(const std::filesystem::path& file, const Point& source) const;

 private:
  void read_positions(const Setting& file, const ShotOutline& shot);

  const PaddedGrid* padded_;
  double start_pressure_;
  std::vector<Point> positions_;
  std::vector<bool> is_deaf_;  // It lies on a free face, or no wave reaches it in time.
  double interval_;
  Index stride_;  // In steps.
  Index planned_samples_ = 0;
  std::vector<std::vector<float>> samples_;  // [sample][receiver], on every rank.
};

}  // namespace spillway::wave
