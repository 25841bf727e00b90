#include "sim/output/probes.hpp"

#include <algorithm>

namespace spillway {
namespace {

struct Corner {
  CellAddress cell;
  double weight;
  std::size_t slot = 0;  // Among the cells that are gathered.
};
using Corners = std::vector<Corner>;

bool marks_solids(const OutputField& field) { return field.name == "solid"; }
bool is_probed(const OutputField& field) {
  return !marks_solids(field) && field.first_step != never;
}

std::vector<Tap> taps_of(const Point& position, int axis, const Solver& solver) {
  const Problem& problem = solver.problem();
  const Grid& grid = problem.grid;
  const double at = (position.at(axis) - grid.centre(axis, 0)) / grid.spacing.at(axis);
  if (std::vector<Tap> taps = solver.probe_taps(axis, at); !taps.empty()) return taps;
  const auto cell = [&](double index) {
    const int i = static_cast<int>(index), n = grid.cells[axis];
    return problem.periodic.at(axis) ? wrap(i, n) : std::clamp(i, 0, n - 1);
  };
  const double below = std::floor(at);
  return {{cell(below), 1 - (at - below)}, {cell(below + 1), at - below}};
}

Corners corners_of(const Point& position, const Solver& solver) {
  const int width = solver.problem().grid.cells.x;
  const std::array taps{taps_of(position, 0, solver), taps_of(position, 1, solver),
                        taps_of(position, 2, solver)};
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
  Interpolator(const Solver& solver, const std::vector<Probe>& probes)
      : solver_(&solver), fields_(solver.fields()) {
    for (const Probe& probe : probes) {
      for (const Corner& corner : probes_.emplace_back(corners_of(probe.position, solver))) {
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

  [[nodiscard]] std::vector<double> row(const Rings& gathered) const {
    std::vector<std::vector<double>> values;
    std::vector<double> solid(cells_.size());
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      values.push_back(decode(field, gathered));
      if (marks_solids(fields_[field])) solid = values.back();
    }
    const bool has_solids = std::ranges::any_of(fields_, marks_solids);
    std::vector<double> row;
    for (const Corners& corners : probes_) {
      double wet = 0;
      for (const Corner& c : corners) wet += c.weight * (1 - solid[c.slot]);
      for (std::size_t field = 0; field < fields_.size(); ++field) {
        const int components = fields_[field].components;
        for (int k = 0; k < components && is_probed(fields_[field]); ++k) {
          double sum = 0;
          for (const Corner& c : corners) sum += c.weight * values[field][c.slot * components + k];
          // A velocity does fall to zero in a solid, but a pressure or a density just ends there.
          row.push_back(has_solids && components == 1 && wet > 0 ? sum / wet : sum);
        }
      }
    }
    return row;
  }

 private:
  [[nodiscard]] std::vector<double> decode(std::size_t field, const Rings& gathered) const {
    const Index count = std::ssize(cells_);
    const auto as = [&](auto zero) {
      std::vector<decltype(zero)> raw(count * fields_[field].components);
      solver_->decode(field, {&gathered, 0, count, 0, count, cells_},
                      reinterpret_cast<std::byte*>(raw.data()));
      return std::vector<double>(raw.begin(), raw.end());
    };
    if (fields_[field].type == hdf5::Type::u8) return as(std::uint8_t{});
    return fields_[field].type == hdf5::Type::f32 ? as(float{}) : as(double{});
  }

  const Solver* solver_;
  std::vector<OutputField> fields_;
  std::vector<Corners> probes_;
  std::vector<CellAddress> cells_;
};

}  // namespace

WordList probe_columns(const Solver& solver, const std::vector<Probe>& probes) {
  WordList columns;
  for (const Probe& probe : probes) {
    for (const OutputField& field : solver.fields()) {
      for (int k = 0; k < field.components && is_probed(field); ++k) {
        columns.push_back(probe.name + "." + field.name);
        if (field.components > 1) columns.back() += {'_', "xyz"[k]};
      }
    }
  }
  return columns;
}

std::unique_ptr<Observer> observe_probes(const ObserverContext& context, OutputInterval cadence,
                                         const Solver& solver, const std::vector<Probe>& probes,
                                         RowWriter write_row) {
  const auto interpolator = std::make_shared<Interpolator>(solver, probes);
  return observe_cells(
      context, cadence, interpolator->cells(),
      [interpolator, write = std::move(write_row)](Index step, const Rings& cells) {
        write(step, interpolator->row(cells));
      });
}

}  // namespace spillway
