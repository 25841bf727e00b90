#include "sim/solvers/euler/gas_deck.hpp"

namespace spillway::euler {
namespace {

Primitive<double, field::with_scalar> read_inflow(const FaceSetting& face, const Setup& setup) {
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
  const auto [u, v, w] = value["velocity"].vector(Point{});
  const Primitive<double, field::with_scalar> state{
      value["density"].positive(), u, v, w, value["pressure"].positive(),
      value["scalar"].number(0)};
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
        setup.bounds.inflow.at(axis).at(side) = read_inflow(face, setup);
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

template <class Scalar>
bool survives_storage(const Gas<double>& gas, const Primitive<double, field::with_scalar>& state) {
  Conserved<Scalar, field::with_scalar> stored;
  std::ranges::copy(to_conserved(gas, state), stored.begin());
  return is_positive(to_primitive(gas.as<Scalar>(), stored));
}

}  // namespace

Setup read_setup(const Deck& deck, const Grid& grid, const FaceSettings& faces) {
  const Setting table = deck["gas"];
  table.allow({"gamma", "dynamic_viscosity", "prandtl", "acceleration", "reconstruction"});
  Setup setup{.bounds = {grid.cells},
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
  // The kernels multiply densities and pressures in pairs.
  const double widest = setup.fp64 ? 1e100 : 1e12;
  const char* other_way = setup.fp64 ? "" : ", or set run.precision to \"fp64\"";
  for (const int f : {field::density, field::pressure}) {
    if (state[f] >= 1 / widest && state[f] <= widest) continue;
    return fmt::format("the {} is {:.6g}; use units that keep it from {:g} to {:g}{}",
                       f == field::density ? "density" : "pressure", state[f], 1 / widest, widest,
                       other_way);
  }
  if (setup.fp64 ? survives_storage<double>(setup.gas, state)
                 : survives_storage<float>(setup.gas, state)) {
    return {};
  }
  return fmt::format(
      "a pressure of {:.6g} is lost in the rounding of the kinetic energy; raise it{}",
      state[field::pressure], other_way);
}

}  // namespace spillway::euler
