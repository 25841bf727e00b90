#include "sim/physics/lbm/forces.hpp"

#include <nlohmann/json.hpp>

#include "kernels/lbm/drivers.hpp"

namespace spillway::lbm {
namespace {

class LoadObserver final : public Observer {
 public:
  // `pivots` gives each part's pivot from its body's centre, in cells.
  LoadObserver(const ObserverContext& context, std::vector<Point> pivots, LoadHistory& history)
      : Observer(OutputInterval(1)),
        with_(context),
        parts_(static_cast<int>(pivots.size())),
        pivots_(std::move(pivots)),
        history_(&history),
        scratch_(with_.device->allocate(Space::scratch, record_bytes())) {
    with_.device->fill(Stream::compute, scratch_.data(), 0, scratch_.size());
  }

  [[nodiscard]] Index record_bytes() const override {
    return Index{with_.problem->grid.cells.z} * parts_ * Index{sizeof(Load)};
  }

  void observe(const Rings& /*rings*/, PlaneRange planes, std::byte* record) override {
    const SparseItems items = with_.side(planes);
    dynamic_cast<FlowKernels&>(*with_.kernels)
        .sum_loads({reinterpret_cast<const BoundaryCell*>(items.data), items.count, planes, parts_,
                    reinterpret_cast<Load*>(record) + Index{planes.begin} * parts_,
                    reinterpret_cast<Load*>(scratch_.data())});
  }

  void deliver(Index step, std::span<const std::byte> record) override {
    const auto* loads = reinterpret_cast<const Load*>(record.data());
    LoadHistory::Values totals(Index{parts_} * Load::size);
    for (std::size_t i = 0; i < record.size() / sizeof(Load); ++i) {
      for (int k = 0; k < Load::size; ++k) {
        totals[i % parts_ * Load::size + k] +=
            static_cast<double>(loads[i].values[k]) / Load::per_unit;
      }
    }
    for (int part = 0; part < parts_; ++part) {
      const Point& arm = pivots_[part];
      double* load = &totals[Index{part} * Load::size];
      for (int a = 0; a < 3; ++a) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        load[3 + a] += arm[b] * load[c] - arm[c] * load[b];
      }
    }
    history_->add(step, totals);
  }

 private:
  ObserverContext with_;
  int parts_;
  std::vector<Point> pivots_;
  LoadHistory* history_;
  Buffer scratch_;
};

}  // namespace

double Forces::Column::of(const LoadHistory::Values& loads) const {
  double sum = steady;
  for (int i = first_part; i < first_part + parts; ++i)
    sum += loads[Index{i} * Load::size + component];
  return sum * scale;
}

Forces::Forces(const Obstacles& obstacles, const Units& units, double reference_speed,
               Index first_averaged)
    : obstacles_(&obstacles),
      units_(units),
      history_(Index{obstacles.parts()} * Load::size, first_averaged) {
  const double force = units.force();
  const double dynamic_pressure = units.density * reference_speed * reference_speed / 2;
  for (const Body& body : obstacles.bodies()) {
    const auto add_columns = [&](const std::string& part, int first, int parts) {
      const auto add = [&](const std::string& quantity, int component, double scale) {
        if (!(scale < 1e250 && scale > 1e-250)) {
          throw bad_input(
              "body '{}': its {}x is beyond the range of numbers; check reference_area, "
              "fluid.reference_velocity and the units",
              body.name, quantity);
        }
        for (int a = 0; a < 3; ++a)
          columns_.push_back(
              {&body, part, quantity + "xyz"[a], first, parts, component + a, scale});
      };
      add("force_", 0, force);
      add("moment_", 3, force * units.spacing);
      if (body.reference_area)
        add("coefficient_", 0, force / (dynamic_pressure * *body.reference_area));
    };
    add_columns("", body.first_part, body.parts());
    for (int i = 0; i < body.parts() && body.parts() > 1; ++i)
      add_columns(body.mesh.solids[i], body.first_part + i, 1);
  }
}

std::unique_ptr<Observer> Forces::observer(const ObserverContext& context) {
  std::vector<Point> pivots;
  for (const Body& body : obstacles_->bodies()) {
    Point pivot = obstacles_->pivot(body);
    for (int a = 0; a < 3; ++a) pivot[a] = (pivot[a] - body.centre[a]) / units_.spacing;
    pivots.insert(pivots.end(), body.parts(), pivot);
  }
  return std::make_unique<LoadObserver>(context, std::move(pivots), history_);
}

void Forces::add_steady(std::span<const double> loads) {
  for (Column& column : columns_) {
    const double unit = units_.force() * (column.component < 3 ? 1 : units_.spacing);
    for (int i = column.first_part; i < column.first_part + column.parts; ++i)
      column.steady += loads[Index{i} * Load::size + column.component] / unit;
  }
}

SolverTable Forces::table() {
  SolverTable table{.file = "forces.csv"};
  for (const Column& c : columns_)
    table.columns.push_back(c.body->name + "." + (c.part.empty() ? "" : c.part + ".") + c.quantity);
  table.row = [this](bool regular) {
    const LoadHistory::Values loads = history_.row(regular);
    std::vector<double> row;
    row.reserve(columns_.size());
    for (const Column& column : columns_) row.push_back(column.of(loads));
    return row;
  };
  return table;
}

std::vector<Fact> Forces::report(Json& results) const {
  for (std::size_t i = 0; i < obstacles_->bodies().size(); ++i) {
    const Body& body = obstacles_->bodies()[i];
    results["bodies"][body.name] = {{"triangles", body.mesh.facets.size()},
                                    {"solid_cells", obstacles_->solid_cells()[i]},
                                    {"open_edges", body.surface.open_edges()},
                                    {"bounds", {body.bounds.low, body.bounds.high}},
                                    {"solids", body.mesh.solids}};
  }
  const LoadHistory::Values mean = history_.mean();
  const std::vector<LoadHistory::Values> batches = history_.batch_means();
  std::vector<Fact> lines;
  if (batches.size() < 2) return lines;
  const auto count = static_cast<double>(batches.size());
  for (const Column& column : columns_) {
    double centre = 0, squares = 0;
    for (const auto& batch : batches) centre += column.of(batch) / count;
    for (const auto& batch : batches) squares += std::pow(column.of(batch) - centre, 2);
    const double error = std::sqrt(squares / (count - 1) / count);
    Json& body = results["bodies"][column.body->name];
    Json& entry = column.part.empty() ? body : body["parts"][column.part];
    entry["mean_" + column.quantity] = column.of(mean);
    entry["mean_" + column.quantity + "_standard_error"] = error;
    if (column.part.empty() &&
        column.quantity.starts_with(column.body->reference_area ? "coefficient" : "force")) {
      lines.push_back({"mean", fmt::format("{}.{} = {:.5g} +- {:.2g}", column.body->name,
                                           column.quantity, column.of(mean), error)});
    }
  }
  return lines;
}

}  // namespace spillway::lbm
