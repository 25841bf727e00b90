#include "sim/physics/lbm/forces.hpp"

#include <nlohmann/json.hpp>

#include "kernels/lbm/drivers.hpp"
#include "sim/physics/lbm/batch_statistics.hpp"
#include "sim/physics/lbm/flow_estimates.hpp"

namespace spillway::lbm {
namespace {

// Starts the history in a checkpoint. That of the first release starts with a step, and has no
// friction.
constexpr double has_friction = -1;

}  // namespace

double Forces::Column::of(const LoadHistory::Values& loads) const {
  double sum = steady;
  for (int i = first_part; i < first_part + parts; ++i)
    sum += loads[Index{i} * Load::size + component];
  return sum * scale;
}

std::vector<double> Forces::Column::of_each(std::span<const LoadHistory::Values> batches) const {
  std::vector<double> means;
  for (const auto& batch : batches) means.push_back(of(batch));
  return means;
}

Forces::Forces(const Flow& flow, const BoxGeometry& geometry, MassBalance* balance)
    : flow_(&flow),
      geometry_(&geometry),
      balance_(balance),
      obstacles_(&geometry.box().obstacles),
      units_(flow.units()),
      history_(Index{obstacles_->parts()} * Load::size,
               flow.lattice().averaging.is_on ? flow.lattice().averaging.first : never) {
  const double reference_speed = geometry.box().scales.reference_speed;
  const double force = units_.force();
  const double dynamic_pressure = units_.density * reference_speed * reference_speed / 2;
  for (const Body& body : obstacles_->bodies()) {
    const auto add_columns = [&](const std::string& part, int first, int parts) {
      const auto add = [&](const std::string& quantity, int component, double scale) {
        const bool is_in_range = scale < 1e250 && scale > 1e-250;
        if (!is_in_range) {
          throw bad_input(
              "body '{}': its {}x is beyond the range of numbers; check reference_area, "
              "reference_length, fluid.reference_velocity and the units",
              body.name, quantity);
        }
        if (component == Load::moment) scale *= body.axes.handedness();
        for (int a = 0; a < 3; ++a)
          columns_.push_back(
              {&body, part, quantity + "xyz"[a], first, parts, component + body.axes(a), scale});
      };
      add("force_", Load::force, force);
      add("moment_", Load::moment, force * units_.spacing);
      if (body.reference_area) {
        const double coefficient = force / (dynamic_pressure * *body.reference_area);
        add("coefficient_", Load::force, coefficient);
        if (body.reference_length)
          add("moment_coefficient_", Load::moment,
              coefficient * units_.spacing / *body.reference_length);
      }
      add("friction_", Load::friction, force);
    };
    add_columns("", body.first_part, body.parts());
    for (int i = 0; i < body.parts() && body.parts() > 1; ++i)
      add_columns(body.mesh.solids[i], body.first_part + i, 1);
  }
}

void Forces::add_overhead(Overhead& overhead) const {
  const Index loads = obstacles_->parts() * Index{sizeof(Load)};
  overhead.record_bytes += flow_->lattice().cells.z * loads;
  overhead.history_bytes += 40 * loads;  // Up to 32 batches, and a few rows.
}

std::unique_ptr<Observer> Forces::observer(const ObserverContext& context) {
  for (const Body& body : obstacles_->bodies()) {
    Point pivot = obstacles_->pivot(body);
    for (int a = 0; a < 3; ++a) pivot[a] = (pivot[a] - body.centre[a]) / units_.spacing;
    pivots_.insert(pivots_.end(), body.parts(), pivot);
  }
  if (!geometry_->steady_loads().empty()) add_steady(geometry_->steady_loads());

  const int parts = obstacles_->parts();
  const Index loads = Index{context.problem.grid.cells.z} * parts;
  const auto scratch = std::make_shared<Buffer>(
      context.device.allocate(Space::scratch, loads * Index{sizeof(Load)}));
  context.device.fill(Stream::compute, scratch->data(), 0, scratch->size());
  auto& kernels = context.kernels_of<FlowKernels>(flow_->id());
  const auto sum = [this, &kernels, parts, scratch](Index, const FieldViews& views,
                                                    PlaneRange planes, Load* record) {
    const SparseItems cells = views.raw_items(flow_->fields().boundary_cells, planes);
    kernels.sum_loads({BoundaryList(flow_->lattice(), cells), planes, parts,
                       record + Index{planes.begin} * parts,
                       reinterpret_cast<Load*>(scratch->data())});
  };
  return std::make_unique<RecordObserver<Load>>(OutputInterval(1), loads, sum,
                                                std::bind_front(&Forces::add_step, this));
}

void Forces::add_step(Index step, std::span<const Load> loads) {
  if (balance_ != nullptr) balance_->add_step(step, loads);
  const std::size_t parts = pivots_.size();
  LoadHistory::Values totals(parts * Load::size);
  for (std::size_t i = 0; i < loads.size(); ++i) {
    for (int k = 0; k < Load::size; ++k)
      totals[i % parts * Load::size + k] +=
          static_cast<double>(loads[i].values[k]) / Load::per_unit;
  }
  for (std::size_t part = 0; part < parts; ++part) {
    const Point& arm = pivots_[part];
    double* load = &totals[part * Load::size];
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3, c = (a + 2) % 3;
      load[Load::moment + a] += arm[b] * load[c] - arm[c] * load[b];
    }
  }
  history_.add(step, totals);
  latest_ = std::move(totals);
}

void Forces::add_steady(std::span<const double> loads) {
  for (Column& column : columns_) {
    const double unit = units_.force() * (column.component < Load::moment ? 1 : units_.spacing);
    for (int i = column.first_part; i < column.first_part + column.parts; ++i)
      column.steady += loads[Index{i} * Load::size + column.component] / unit;
  }
}

void Forces::save(std::vector<double>& values) const {
  values.push_back(has_friction);
  history_.save(values);
}

void Forces::restore(Index /*step*/, HistoryReader& values) {
  if (values.peek(0) != has_friction)
    return history_.restore(values.rest(), Load::size, Load::friction);
  values.take(1);
  history_.restore(values.rest(), Load::size, Load::size);
}

Monitor Forces::monitor() {
  Monitor table{.file = "forces.csv"};
  for (const Column& c : columns_)
    table.columns.push_back(c.body->name + "." + (c.part.empty() ? "" : c.part + ".") + c.quantity);
  table.observer = [this](const ObserverContext&, OutputInterval interval,
                          const Monitor::WriteRow& write) {
    return observe_steps(interval, [this, regular = interval.ending_at(never), write](Index step) {
      const LoadHistory::Values loads = history_.row(regular.is_due(step));
      std::vector<double> row;
      row.reserve(columns_.size());
      for (const Column& column : columns_) row.push_back(column.of(loads));
      write(step, row);
    });
  };
  return table;
}

Monitor Forces::gauge() {
  Monitor forces;
  std::vector<Column> watched;
  for (const Column& column : columns_) {
    // The forces on a vessel's walls are large, and nearly cancel.
    if (!column.part.empty() || !column.quantity.starts_with("force") || column.body->is_vessel)
      continue;
    forces.columns.push_back(column.body->name + "." + watched.emplace_back(column).quantity);
  }
  forces.observer = [this, watched](const ObserverContext&, OutputInterval interval,
                                    const Monitor::WriteRow& write) {
    return observe_steps(interval, [this, watched, write](Index step) {
      std::vector<double> row(watched.size());
      std::ranges::transform(watched, row.begin(), [&](const Column& c) { return c.of(latest_); });
      write(step, row);
    });
  };
  const BoxDeck& box = geometry_->box();
  const double least = units_.density * least_watched_speed(box) * box.scales.reference_speed *
                       std::pow(units_.spacing, 2);
  forces.scales = [least](std::span<const double> row) {
    double largest = least;
    for (const double force : row) largest = std::max(largest, std::abs(force));
    return std::vector<double>(row.size(), largest);
  };
  return forces;
}

Facts Forces::report(Index /*step*/, Json& results) const {
  for (std::size_t i = 0; i < obstacles_->bodies().size(); ++i) {
    const Body& body = obstacles_->bodies()[i];
    results["bodies"][body.name] = {
        {"triangles", body.mesh.facets.size()},
        {"solid_cells", obstacles_->solid_cells()[i]},
        {"open_edges", body.surface.open_edges()},
        {"bounds", {body.axes(body.bounds.low), body.axes(body.bounds.high)}},
        {"solids", body.mesh.solids}};
  }
  const LoadHistory::Values mean = history_.mean();
  const std::vector<LoadHistory::Values> batches = history_.batch_means();
  Facts lines;
  if (batches.size() < 2) return lines;
  for (const Column& column : columns_) {
    if (std::isnan(column.of(mean))) continue;
    const double error = batch_statistics(column.of_each(batches)).standard_error;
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
  std::ranges::move(drift_warnings(batches), std::back_inserter(lines));
  return lines;
}

Facts Forces::drift_warnings(std::span<const LoadHistory::Values> batches) const {
  constexpr double harmless = 0.02;
  Facts warnings;
  for (const Body& body : obstacles_->bodies()) {
    double largest = 0, drift = 0;
    std::string quantity;
    for (const Column& column : columns_) {
      if (column.body != &body || !column.part.empty() || !column.quantity.starts_with("force"))
        continue;
      const std::vector<double> means = column.of_each(batches);
      for (const double mean : means) largest = std::max(largest, std::abs(mean));
      const double change = batch_statistics(means).drift;
      if (std::abs(change) > std::abs(drift)) drift = change, quantity = column.quantity;
    }
    if (std::abs(drift) <= harmless * largest) continue;
    warnings.push_back(Fact::warning(fmt::format(
        "body '{}': {} drifted by {:+.0f} % of the largest force while it was averaged, so its "
        "standard error is too small. If the flow should settle, run for longer and average later",
        body.name, quantity, 100 * drift / largest)));
  }
  return warnings;
}

}  // namespace spillway::lbm
