#include "sim/physics/lbm/flow_outputs.hpp"

namespace spillway::lbm {
namespace {

// `write(cells, to)` fills an array of the field's type, which is FP32 or FP64.
template <class Write>
Quantity real_quantity(const OutputField& field, const Write& write) {
  return {field,
          [write, is_wide = field.type == ValueType::f64](const CellRun& cells, std::byte* out) {
            is_wide ? write(cells, reinterpret_cast<double*>(out))
                    : write(cells, reinterpret_cast<float*>(out));
          }};
}

Quantity velocity_of(const Flow& flow, const OutputField& field) {
  return real_quantity(field, [&flow](const CellRun& cells, auto* to) {
    const double scale = flow.units().velocity();
    flow.with_plane(*cells.views, cells.z, cells.area, [&](const auto& plane) {
      for (Index i = cells.begin; i < cells.end; ++i) {
        const auto cell = plane.at(i);
        for (const auto component : cell.velocity) *to++ = scale * component;
      }
    });
  });
}

// The lattice's pressure or its mean, with the ambient one added in the cells that hold fluid.
Quantity pressure_of(const Flow& flow, const OutputField& field, bool is_mean,
                     const Ambient& ambient, const Grid& grid) {
  return real_quantity(field, [&flow, is_mean, ambient, grid](const CellRun& cells, auto* to) {
    const double scale = flow.units().pressure();
    const bool has_ambient = ambient.level != 0 || ambient.has_weight();
    const float* means =
        is_mean ? cells.plane<float>(flow.fields().averages) + 3 * cells.area : nullptr;
    flow.with_plane(*cells.views, cells.z, cells.area, [&](const auto& plane) {
      for (Index i = cells.begin; i < cells.end; ++i) {
        const auto cell = plane.at(i);
        double value = scale * (is_mean ? means[i] : cell.rho);
        if (has_ambient) {
          const auto [z, in_plane] = cells.address(i);
          const auto [y, x] = std::div(in_plane, grid.cells.x);
          value = cell.solid ? 0 : value + ambient(grid.centre(x, y, z));
        }
        *to++ = value;
      }
    });
  });
}

// Components of the averages from `first` on. The later half of them are variances.
Quantity average_of(const Flow& flow, const OutputField& field, int first, double scale) {
  return real_quantity(
      field, [&flow, first, scale, count = field.components](const CellRun& cells, auto* to) {
        const float* values = cells.plane<float>(flow.fields().averages) + first * cells.area;
        for (Index i = cells.begin; i < cells.end; ++i) {
          for (int k = 0; k < count; ++k) {
            const double value = values[k * cells.area + i];
            *to++ = scale * (first >= averaged_values ? std::sqrt(std::max(value, 0.0)) : value);
          }
        }
      });
}

}  // namespace

void add_flow_quantities(Model& model, const Flow& flow, const FlowDisplay& display) {
  constexpr auto f32 = ValueType::f32, f64 = ValueType::f64;
  const auto own = flow.lattice().precision == Precision::fp64 ? f64 : f32;
  const auto pressure = [&](const char* name, ValueType type, Index first_step, bool is_mean) {
    return pressure_of(flow, {name, 1, "Pa", display.has_wide_pressure ? f64 : type, first_step},
                       is_mean, display.ambient, model.problem.grid);
  };
  std::vector<Quantity>& all = model.quantities;
  all.push_back(velocity_of(flow, {"velocity", 3, "m/s", own}));
  all.push_back(pressure("pressure", own, 0, false));
  if (flow.fields().averages) {
    const Index first = display.first_mean_step;
    const Units& units = flow.units();
    all.push_back(average_of(flow, {"mean_velocity", 3, "m/s", f32, first}, 0, units.velocity()));
    all.push_back(pressure("mean_pressure", f32, first, true));
    all.push_back(average_of(flow, {"rms_velocity", 3, "m/s", f32, first}, averaged_values,
                             units.velocity()));
    all.push_back(average_of(flow, {"rms_pressure", 1, "Pa", f32, first}, averaged_values + 3,
                             units.pressure()));
  }
  if (flow.geometry().wet_cells() != nullptr) all.push_back(solid_of(flow.fields().mask, own_bit));
}

WordList flow_columns() {
  return {"kinetic_energy", "density", "velocity_x", "velocity_y", "velocity_z", "peak_speed"};
}

std::vector<double> flow_row(const Flow& flow, const FlowSums& total, Axes axes) {
  const auto cells = static_cast<double>(flow.lattice().cells.volume());
  const double speed = flow.units().velocity();
  return {
      total.speed_squared / 2 / cells * speed * speed,
      (static_cast<double>(flow.geometry().wet_count()) + total.rho) / cells * flow.units().density,
      total.velocity[axes(0)] / cells * speed,
      total.velocity[axes(1)] / cells * speed,
      total.velocity[axes(2)] / cells * speed,
      std::sqrt(total.peak_speed_squared) * speed};
}

std::vector<double> flow_scales(std::span<const double> row, double least_speed) {
  const double energy = std::max(row.front(), least_speed * least_speed / 2);
  const double speed = std::sqrt(2 * energy);
  return {2 * energy, INFINITY, speed, speed, speed, std::max(row.back(), least_speed)};
}

}  // namespace spillway::lbm
