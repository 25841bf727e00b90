// A lattice fluid holds pressure as density, so a large pressure drop compresses it and slows it.
// The change goes as the square of the time step. These foresee it from the deck, and measure it.
#pragma once

#include "sim/physics/lbm/flow.hpp"

namespace spillway::lbm {

// Shares of the density: what the default time step allows for a steady pressure drop, and what
// draws a warning. Initial pressure differences pass, so they may be twice as large.
constexpr double usual_compression = 0.01, harmful_compression = 0.02;

// The longest time step at which the deck's pressures change the density by `share`.
double time_step_compressing_by(double share, const FlowScales& scales);

WordList compression_warnings(const FlowScales& scales, const Units& units);

// Follows the density in a few thousand cells. Means over slabs along each axis leave out local
// peaks, as at the corner of a lid, and means over the later part of the run leave out sound.
class DensityWatch final : public Diagnostic, public History {
 public:
  DensityWatch(const Flow& flow, const FlowScales& scales);

  void add_overhead(Model& model) const;

  std::unique_ptr<Observer> observer(const ObserverContext& context) override;
  Facts report(Index step, Json& results) const override;

  void save(std::vector<double>& to) const override;
  void restore(Index step, HistoryReader& from) override;

 private:
  static constexpr int slabs = 17;  // A prime number does not fall in step with a row of bodies.

  // The sums over some samples of the mean density of each slab, and then the number of samples.
  using Window = std::array<double, 3 * slabs + 1>;

  [[nodiscard]] int slabs_along(int axis) const { return std::min(slabs, lattice_->cells[axis]); }
  void add(Index step, const CellRun& cells);

  const Flow* flow_;
  const Lattice* lattice_;
  double time_step_;
  double sound_amplitude_, sound_period_;  // Of the wave that the start sets off, at most.
  Index every_;
  Index last_step_ = 0;
  Window earlier_{}, latest_{};  // A new window starts whenever the run's length has doubled.
};

}  // namespace spillway::lbm
