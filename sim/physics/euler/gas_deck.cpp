#include "sim/physics/euler/gas_deck.hpp"

#include "sim/physics/common/precision.hpp"
#include "sim/physics/common/time_course.hpp"

namespace spillway::euler {
namespace {

// Of variables that depend on time, this gives the values with the fastest signals.
Primitive<double, field::with_scalar> read_inflow(const FaceSetting& face, int axis, int side,
                                                  Setup& setup) {
  if (!face.value) {
    throw face.setting.error(
        "an inflow needs its state; write {{ type = \"inflow\", value = {{ density = ..., "
        "velocity = [...], pressure = ... }} }}");
  }
  const Setting& value = *face.value;
  value.allow({"density", "velocity", "pressure", "scalar"});
  if (value["scalar"] && !setup.has_scalar) {
    throw value["scalar"].error("the gas carries no scalar; give initial.scalar too");
  }
  const auto parts = value["velocity"].components("three numbers, [x, y, z]");
  Primitive<double, field::with_scalar> state{};
  for (int variable = 0; const Setting& key : {value["density"], parts[0], parts[1], parts[2],
                                               value["pressure"], value["scalar"]}) {
    const bool is_positive = variable == field::density || variable == field::pressure;
    const FieldFormula formula(key.of_time(is_positive ? std::nullopt : std::optional(0.0)));
    if (formula.is_timed()) setup.timed.push_back({axis, side, variable, formula.compiled()});
    const ValueRange range = course_of(formula, std::vector<Point>(1)).range;
    if (is_positive && range.least <= 0)
      throw key.error("{} {}; it must be greater than 0", formula.is_timed() ? "falls to" : "is",
                      range.least);
    const bool is_least = variable == field::density || -range.least > range.most;
    state.at(variable++) = is_least ? range.least : range.most;
  }
  if (const std::string why = why_unusable(setup, state); !why.empty()) {
    throw value.error("{}", why);
  }
  return state;
}

void read_faces(const FaceSettings& faces, Setup& setup) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const FaceSetting& face = faces.at(axis, side);
      Edge& edge = setup.bounds.edges.at(axis).at(side);
      if (face.type == "inflow") {
        edge = Edge::inflow;
        setup.bounds.inflow.at(axis).at(side) = read_inflow(face, axis, side, setup);
      } else if (face.value) {
        throw face.value->error("only an inflow takes a value; remove it");
      } else if (face.type == "slip") {
        edge = Edge::slip;
      } else {
        // One cell is its own neighbour either way, and an outflow needs no ghost planes.
        edge = face.is_periodic() && setup.bounds.cells[axis] > 1 ? Edge::periodic : Edge::outflow;
      }
    }
  }
}

// An axis drops out of the work, and of the stability limit, if its one cell meets only itself.
bool can_vary(const Bounds& bounds, int axis) {
  return bounds.cells[axis] > 1 ||
         bounds.edges.at(axis) != std::array{Edge::outflow, Edge::outflow} ||
         (axis == 0 && bounds.cells.volume() == 1);
}

// Refuses constants that the kernels cannot hold in the run's precision.
void require_in_range(const Deck& deck, const Setup& setup) {
  const Precision precision{setup.fp64};
  const auto require = [&](const Setting& setting, double value) {
    if (std::abs(value) <= precision.largest()) return;
    throw setting.error("leads to numbers beyond the range of {}; {}", precision.name(),
                        precision.or_fp64("use other units"));
  };
  const Gas<double>& gas = setup.gas;
  const Setting table = deck["gas"], grid = deck["grid"];
  require(table["gamma"], gas.gamma);
  for (int axis = 0; axis < 3; ++axis) {
    require(table["acceleration"], gas.gravity.at(axis));
    if (!gas.varies_along(axis)) continue;
    require(grid[grid["size"] ? "size" : "spacing"],
            std::max(gas.per_length.at(axis), 1 / gas.per_length.at(axis)));
    require(table["acceleration"], setup.bounds.fall.at(axis));
  }
  require(table["dynamic_viscosity"], gas.viscosity);
  require(table[table["prandtl"] ? "prandtl" : "dynamic_viscosity"], gas.conduction);
  require(table["dynamic_viscosity"], gas.diffusion_rate);
}

// What goes wrong when the kernels read a state back; empty if nothing does.
template <class Scalar>
std::string why_lost(const Gas<double>& gas, const Primitive<double, field::with_scalar>& state) {
  Conserved<Scalar, field::with_scalar> stored;
  std::ranges::copy(to_conserved(gas, state), stored.begin());
  const Gas<Scalar> rounded = gas.as<Scalar>();
  const auto w = to_primitive(rounded, stored);
  if (!is_positive(w)) {
    return fmt::format(
        "a pressure of {:.6g} is lost in the rounding of the kinetic energy; raise it",
        state[field::pressure]);
  }
  if (std::isfinite(signal_rate(rounded, w))) return {};
  return "sound or diffusion crosses a cell in a time too short to hold; use other units";
}

}  // namespace

Setup read_setup(const Deck& deck, const Grid& grid, const FaceSettings& faces) {
  const Setting table = deck["gas"];
  table.allow({"gamma", "dynamic_viscosity", "prandtl", "acceleration", "reconstruction"});
  Setup setup{.bounds = {.cells = grid.cells, .users_axes = grid.axes(Cell{0, 1, 2})},
              .method = table["reconstruction"].choice_of({"plm", "weno5"}, Reconstruction::plm),
              .fp64 = deck["run"]["precision"].choice({"fp32", "fp64"}, 1) == 1,
              .has_scalar = static_cast<bool>(deck["initial"]["scalar"])};
  Gas<double>& gas = setup.gas;
  gas.gamma = table["gamma"].number(1.4);
  if (gas.gamma <= 1) {
    throw table["gamma"].error("is {}; it must be greater than 1, such as 1.4 for air", gas.gamma);
  }
  gas.pressure_per_heat = gas.gamma - 1;
  gas.heat_per_pressure = 1 / gas.pressure_per_heat;
  gas.viscosity = table["dynamic_viscosity"].non_negative(0);
  gas.conduction =
      gas.viscosity * gas.gamma * gas.heat_per_pressure / table["prandtl"].positive(0.72);
  if (table["prandtl"] && gas.viscosity == 0) {
    table["prandtl"].warn("has no effect, since only a gas with a dynamic_viscosity conducts heat");
  }
  gas.gravity = table["acceleration"].vector(Point{});
  read_faces(faces, setup);

  const double diffusion = std::max(gas.viscosity * 4 / 3, gas.conduction * gas.pressure_per_heat);
  for (int axis = 0; axis < 3; ++axis) {
    if (!can_vary(setup.bounds, axis)) continue;
    const double per_length = 1 / grid.spacing.at(axis);
    gas.per_length.at(axis) = per_length;
    gas.diffusion_rate += 2 * diffusion * per_length * per_length;
    gas.falling_rate += std::sqrt(std::abs(gas.gravity.at(axis)) * per_length);
    setup.bounds.fall.at(axis) = gas.gravity.at(axis) * grid.spacing.at(axis);
  }
  require_in_range(deck, setup);
  return setup;
}

double inflow_rate(const Setup& setup) {
  double rate = 0;
  for (const auto& sides : setup.bounds.inflow) {
    for (const auto& state : sides) {
      if (is_positive(state)) rate = std::max(rate, signal_rate(setup.gas, state));
    }
  }
  return rate;
}

std::string why_unusable(const Setup& setup, const Primitive<double, field::with_scalar>& state) {
  const Precision precision{setup.fp64};
  // The kernels multiply densities and pressures in pairs.
  const double widest = setup.fp64 ? 1e100 : 1e12;
  for (const int f : {field::density, field::pressure}) {
    if (state[f] >= 1 / widest && state[f] <= widest) continue;
    return precision.or_fp64(
        fmt::format("the {} is {:.6g}; use units that keep it from {:g} to {:g}",
                    f == field::density ? "density" : "pressure", state[f], 1 / widest, widest));
  }
  // The state holds the scalar times the density.
  const double largest = precision.largest() / std::max(state[field::density], 1.0);
  if (std::abs(state[field::scalar]) > largest) {
    return precision.or_fp64(
        fmt::format("the scalar is {:.6g}; use units that keep it under {:.3g}",
                    state[field::scalar], largest));
  }
  const std::string why =
      setup.fp64 ? why_lost<double>(setup.gas, state) : why_lost<float>(setup.gas, state);
  return why.empty() ? why : precision.or_fp64(why);
}

}  // namespace spillway::euler
