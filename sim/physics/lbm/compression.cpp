#include "sim/physics/lbm/compression.hpp"

#include <bit>
#include <numbers>
#include <utility>

namespace spillway::lbm {
namespace {

std::string compression_warning(const std::string& finding, double time_step) {
  return fmt::format(
      "{}, so speeds and forces may be off by as much. To keep the fluid nearly incompressible, "
      "set run.time_step to {:.2g} or less",
      finding, time_step);
}

}  // namespace

double time_step_compressing_by(double share, const FlowScales& scales) {
  return scales.spacing *
         std::sqrt(share / (3 * std::max(scales.viscous_drop, scales.initial_drop / 2)));
}

WordList compression_warnings(const FlowScales& scales, const Units& units) {
  if (units.time_step <= time_step_compressing_by(harmful_compression, scales)) return {};
  const bool is_viscous = scales.viscous_drop > scales.initial_drop / 2;
  const double drop = units.density * (is_viscous ? scales.viscous_drop : scales.initial_drop);
  return {compression_warning(
      fmt::format("at this time step, the {} of about {:.3g} changes the density by {:.3g} %",
                  is_viscous ? "viscous pressure drop" : "range of initial.pressure", drop,
                  100 * drop / units.pressure()),
      time_step_compressing_by(usual_compression, scales))};
}

DensityWatch::DensityWatch(const Flow& flow, const FlowScales& scales)
    : flow_(&flow), lattice_(&flow.lattice()), time_step_(flow.units().time_step) {
  const Lattice& lattice = flow.lattice();
  const Units& units = flow.units();
  const int longest = std::max({lattice.cells.x, lattice.cells.y, lattice.cells.z});
  // Sound crosses a cell in sqrt(3) steps, and a pipe that is open at one end four times a period.
  sound_amplitude_ = std::numbers::sqrt3 * scales.peak_speed / units.velocity() +
                     scales.initial_drop * units.density / units.pressure();
  sound_period_ = 4 * std::numbers::sqrt3 * longest;
  every_ = std::max(longest / 3, 16);
}

std::unique_ptr<Observer> DensityWatch::observer(const ObserverContext& context) {
  const Extent n = lattice_->cells;
  const auto middle = [&](int axis, int slab) {
    return static_cast<int>((slab + 0.5) * n[axis] / slabs_along(axis));
  };
  std::vector<CellAddress> cells;
  for (int k = 0; k < slabs_along(2); ++k) {
    for (int j = 0; j < slabs_along(1); ++j) {
      for (int i = 0; i < slabs_along(0); ++i)
        cells.push_back({middle(2, k), middle(1, j) * n.x + middle(0, i)});
    }
  }
  return observe_cells(context, OutputInterval(static_cast<double>(every_)), cells,
                       [this](Index step, const CellRun& gathered) { add(step, gathered); });
}

void DensityWatch::add(Index step, const CellRun& cells) {
  if (step <= last_step_) return;
  last_step_ = step;
  const int nx = slabs_along(0), ny = slabs_along(1), count = nx * ny * slabs_along(2);
  Window sums{}, wet{};
  flow_->with_plane(*cells.views, 0, count, [&](const auto& plane) {
    for (int i = 0; i < count; ++i) {
      const auto flow = plane.at(i);
      for (const int slab : {i % nx, slabs + i / nx % ny, 2 * slabs + i / (nx * ny)}) {
        sums.at(slab) += flow.rho;
        wet.at(slab) += flow.solid ? 0 : 1;
      }
    }
  });
  if (std::has_single_bit(static_cast<std::uint64_t>(step / every_)))
    earlier_ = std::exchange(latest_, {});
  for (int slab = 0; slab < 3 * slabs; ++slab)
    latest_.at(slab) += sums.at(slab) / std::max(wet.at(slab), 1.0);
  ++latest_.back();
}

Facts DensityWatch::report(Index /*step*/, Json& /*results*/) const {
  const double samples = earlier_.back() + latest_.back();
  if (samples == 0) return {};
  double least = 0, most = 0;
  for (int slab = 0; slab < 3 * slabs; ++slab) {
    const double mean = (earlier_.at(slab) + latest_.at(slab)) / samples;
    least = std::min(least, mean), most = std::max(most, mean);
  }
  // At most half a period of sound is left in a mean.
  const double steps = samples * static_cast<double>(every_);
  const double sound = sound_amplitude_ * std::min(2.0, sound_period_ / 2 / steps);
  if (most - least <= harmful_compression + sound) return {};
  return {Fact::warning(compression_warning(
      fmt::format("the pressure compressed the fluid: its density changed by {:.3g} %",
                  100 * (most - least)),
      time_step_ * std::sqrt(usual_compression / (most - least))))};
}

void DensityWatch::add_overhead(Model& model) const {
  const Index cells = Index{slabs_along(0)} * slabs_along(1) * slabs_along(2);
  const FieldSet& fields = model.problem.fields;
  model.overhead.record_bytes += divide_up(cells * fields.cell_bytes(fields.persistent()), every_);
  model.overhead.history_bytes += 2 * sizeof(Window) + sizeof(double);
}

// The step comes first and is stored as a negative number, which no load history starts with.
void DensityWatch::save(std::vector<double>& to) const {
  to.push_back(static_cast<double>(-1 - last_step_));
  for (const Window& window : {earlier_, latest_})
    to.insert(to.end(), window.begin(), window.end());
}

void DensityWatch::restore(Index /*step*/, HistoryReader& from) {
  if (from.peek(0) >= 0) return;  // The checkpoints of the first release have none of this.
  last_step_ = -1 - static_cast<Index>(from.next(0));
  for (Window* window : {&earlier_, &latest_})
    std::ranges::copy(from.take(window->size()), window->begin());
}

}  // namespace spillway::lbm
