// The [receivers] table, and the traces that they record.
#pragma once

#include "sim/physics/wave/shot.hpp"

namespace spillway::wave {

class Receivers final : public Diagnostic, public History {
 public:
  static constexpr std::size_t max_count = 1'000'000;

  // Refuses an interval that is not a whole number of steps, a run too long for SEG-Y, and
  // receivers that all lie on a free face. Warns of those that can be told to hear nothing.
  Receivers(const Deck& deck, const Shot& shot, FieldId pressure);

  [[nodiscard]] const std::vector<Point>& positions() const { return positions_; }
  // Adds what the plan says and counts of them.
  void describe_to(Model& model) const;

  std::unique_ptr<Observer> observer(const ObserverContext& context) override;
  // Warns of finished traces that are empty or not finite, beyond those that were foreseen.
  Facts report(Index step, Json& results) const override;
  void write_files(const std::filesystem::path& folder) const override;

  void save(std::vector<double>& history) const override;
  void restore(Index step, HistoryReader& history) override;

 private:
  void read_positions(const Setting& file, const ShotOutline& shot);

  const Shot* shot_;
  FieldId pressure_;
  double start_pressure_;
  std::vector<Point> positions_;
  std::vector<bool> is_deaf_;  // It lies on a free face, or no wave reaches it in time.
  double interval_;
  Index stride_;  // In steps.
  Index planned_samples_ = 0;
  std::vector<std::vector<float>> samples_;  // [sample][receiver], on every rank.
};

}  // namespace spillway::wave
