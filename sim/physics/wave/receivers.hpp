// The receivers of one shot, and the traces that they record.
#pragma once

#include "sim/physics/wave/acoustics.hpp"
#include "sim/physics/wave/spread.hpp"

namespace spillway::wave {

class Receivers final : public Diagnostic, public History {
 public:
  // `number` counts shots from 0. Refuses a receiver outside the grid.
  Receivers(std::shared_ptr<const Spread> spread, const Acoustics& waves, int number);

  [[nodiscard]] const std::vector<Point>& positions() const { return positions_; }
  // As they go into traces.sgy.
  [[nodiscard]] std::string traces() const;

  // Refuses receivers that all lie on a free face. Warns of those that can be told to hear nothing.
  void check(const Setting& file) const;

  std::unique_ptr<Observer> observer(const ObserverContext& context) override;
  // Warns of finished traces that are empty or not finite, beyond those that were foreseen.
  Facts report(Index step, Json& results) const override;
  void write_files(const std::filesystem::path& folder) const override;

  void save(std::vector<double>& history) const override;
  void restore(Index step, HistoryReader& history) override;

 private:
  [[nodiscard]] const Shot& shot() const { return waves_->shot(); }
  [[nodiscard]] double end_time() const {
    return static_cast<double>(spread_->samples - 1) * spread_->interval;
  }
  [[nodiscard]] segy::Gather gather() const {
    return {number_, spread_->axes(shot().position()), stated_positions_, samples_};
  }

  std::shared_ptr<const Spread> spread_;
  const Acoustics* waves_;
  std::vector<Point> stated_positions_;  // In the user's axes.
  int number_;
  std::vector<Point> positions_;
  std::vector<bool> is_deaf_;  // It lies on a free face, or no wave reaches it in time.
  std::vector<std::vector<float>> samples_;  // [sample][receiver], on every rank.
};

}  // namespace spillway::wave
