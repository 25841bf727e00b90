#include "sim/model/probes.hpp"

#include <algorithm>

namespace spillway {
namespace {

struct Corner {
  CellAddress cell;
  double weight;
  std::size_t slot = 0;  // Among the cells that are gathered.
};
using Corners = std::vector<Corner>;

bool is_probed(const Quantity& quantity) {
  return quantity.field.name != Quantity::solid && quantity.field.first_step != never;
}

std::vector<Tap> taps_of(const Point& position, int axis, const Model& model) {
  const Problem& problem = model.problem;
  const Grid& grid = problem.grid;
  const double at = (position.at(axis) - grid.centre(axis, 0)) / grid.spacing.at(axis);
  if (model.probe_taps) return model.probe_taps(axis, at);
  const auto cell = [&](double index) {
    const int i = static_cast<int>(index), n = grid.cells[axis];
    return problem.periodic.at(axis) ? wrap(i, n) : std::clamp(i, 0, n - 1);
  };
  const double below = std::floor(at);
  return {{cell(below), 1 - (at - below)}, {cell(below + 1), at - below}};
}

Corners corners_of(const Point& position, const Model& model) {
  const int width = model.problem.grid.cells.x;
  const std::array taps{taps_of(position, 0, model), taps_of(position, 1, model),
                        taps_of(position, 2, model)};
  Corners corners;
  for (const Tap& z : taps[2]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& x : taps[0]) {
        corners.push_back({{z.index, y.index * width + x.index}, x.weight * y.weight * z.weight});
      }
    }
  }
  return corners;
}

class Interpolator {
 public:
  Interpolator(const Model& model, const std::vector<Probe>& probes) : model_(&model) {
    for (const Probe& probe : probes) {
      for (const Corner& corner : probes_.emplace_back(corners_of(probe.position, model))) {
        cells_.push_back(corner.cell);
      }
    }
    std::ranges::sort(cells_);
    cells_.erase(std::unique(cells_.begin(), cells_.end()), cells_.end());
    for (Corners& corners : probes_) {
      for (Corner& c : corners) c.slot = std::ranges::lower_bound(cells_, c.cell) - cells_.begin();
    }
  }

  [[nodiscard]] std::span<const CellAddress> cells() const { return cells_; }

  [[nodiscard]] std::vector<double> row(const CellRun& gathered) const {
    const Quantity* marks = model_->quantity(Quantity::solid);
    const std::vector<double> solid =
        marks != nullptr ? decode(*marks, gathered) : std::vector<double>(cells_.size());
    std::vector<std::pair<int, std::vector<double>>> probed;  // With the count of components.
    for (const Quantity& quantity : model_->quantities) {
      if (is_probed(quantity))
        probed.emplace_back(quantity.field.components, decode(quantity, gathered));
    }
    std::vector<double> row;
    for (const Corners& corners : probes_) {
      double wet = 0;
      for (const Corner& c : corners) wet += c.weight * (1 - solid[c.slot]);
      for (const auto& [components, values] : probed) {
        for (int k = 0; k < components; ++k) {
          double sum = 0;
          for (const Corner& c : corners) sum += c.weight * values[c.slot * components + k];
          // A velocity does fall to zero in a solid, but a pressure or a density just ends there.
          row.push_back(marks != nullptr && components == 1 && wet > 0 ? sum / wet : sum);
        }
      }
    }
    return row;
  }

 private:
  static std::vector<double> decode(const Quantity& quantity, const CellRun& gathered) {
    const auto as = [&](auto zero) {
      std::vector<decltype(zero)> raw(gathered.end * quantity.field.components);
      quantity.decode(gathered, reinterpret_cast<std::byte*>(raw.data()));
      return std::vector<double>(raw.begin(), raw.end());
    };
    if (quantity.field.type == ValueType::u8) return as(std::uint8_t{});
    return quantity.field.type == ValueType::f32 ? as(float{}) : as(double{});
  }

  const Model* model_;
  std::vector<Corners> probes_;
  std::vector<CellAddress> cells_;
};

}  // namespace

Monitor probe_monitor(const Model& model, const std::vector<Probe>& probes) {
  Monitor monitor{"probes.csv"};
  for (const Probe& probe : probes) {
    for (const Quantity& quantity : model.quantities) {
      for (int k = 0; k < quantity.field.components && is_probed(quantity); ++k) {
        monitor.columns.push_back(probe.name + "." + quantity.field.name);
        if (quantity.field.components > 1) monitor.columns.back() += {'_', "xyz"[k]};
      }
    }
  }
  monitor.observer = [&model, probes](const ObserverContext& context, OutputInterval interval,
                                      const Monitor::WriteRow& write) {
    const auto interpolator = std::make_shared<Interpolator>(model, probes);
    return observe_cells(context, interval, interpolator->cells(),
                         [interpolator, write](Index step, const CellRun& cells) {
                           write(step, interpolator->row(cells));
                         });
  };
  return monitor;
}

}  // namespace spillway
