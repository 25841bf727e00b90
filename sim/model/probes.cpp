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
      for (const Corner& corner :
           probes_.emplace_back(corners_of(model.problem.grid.axes(probe.position), model))) {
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
        marks != nullptr ? marks->values(gathered) : std::vector<double>(cells_.size());
    std::vector<std::pair<const Quantity*, std::vector<double>>> probed;
    for (const Quantity& quantity : model_->quantities) {
      if (is_probed(quantity)) probed.emplace_back(&quantity, quantity.values(gathered));
    }
    std::vector<double> row;
    for (const Corners& corners : probes_) {
      double wet = 0;
      for (const Corner& c : corners) wet += c.weight * (1 - solid[c.slot]);
      for (const auto& [quantity, values] : probed) {
        if (quantity->is_absent) {
          row.push_back(where_present(*quantity, gathered, values, corners));
          continue;
        }
        const int components = quantity->field.components;
        for (int k = 0; k < components; ++k) {
          const int own = components == 3 ? model_->problem.grid.axes(k) : k;
          double sum = 0;
          for (const Corner& c : corners) sum += c.weight * values[c.slot * components + own];
          // A velocity does fall to zero in a solid, but a pressure or a density just ends there.
          row.push_back(marks != nullptr && components == 1 && wet > 0 ? sum / wet : sum);
        }
      }
    }
    return row;
  }

 private:
  // The mean over the corners that have a scalar, or over all if none has.
  static double where_present(const Quantity& quantity, const CellRun& gathered,
                              std::span<const double> values, const Corners& corners) {
    double all = 0, sum = 0, weight = 0;
    for (const Corner& c : corners) {
      all += c.weight * values[c.slot];
      if (quantity.is_absent(gathered, static_cast<Index>(c.slot))) continue;
      sum += c.weight * values[c.slot], weight += c.weight;
    }
    return weight > 0 ? sum / weight : all;
  }

  const Model* model_;
  std::vector<Corners> probes_;
  std::vector<CellAddress> cells_;
};

}  // namespace

Monitor probe_monitor(const Model& model, const std::vector<Probe>& probes) {
  if (model.own_probes) return model.own_probes(probes);
  Monitor monitor{.file = "probes.csv", .only_writes_rows = true};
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
