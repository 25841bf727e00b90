#include "sim/physics/lbm/lattice_setup.hpp"

#include <numbers>

namespace spillway::lbm {

void set_fluid(Lattice& lattice, double tau, const Point& force, bool smagorinsky) {
  constexpr double constant = smagorinsky_constant;
  const auto set = [&]<class Scalar>(Fluid<Scalar>& fluid) {
    fluid.tau = static_cast<Scalar>(tau);
    fluid.keep = 1 - 1 / fluid.tau;
    fluid.eddy =
        static_cast<Scalar>(smagorinsky ? 18 * std::numbers::sqrt2 * constant * constant : 0);
    for (int a = 0; a < 3; ++a) fluid.force[a] = static_cast<Scalar>(force[a]);
  };
  set(lattice.fluid32);
  set(lattice.fluid64);
}

Sponge sponge_for(const Lattice& lattice, const FaceSettings& faces, double speed) {
  // At the face, the Reynolds number of one cell is down to 2.
  const double rise = 0.5 + 1.5 * speed - lattice.fluid64.tau;
  Sponge sponge;
  for (int axis = 0; axis < 3 && rise > 0; ++axis) {
    const int thickness = std::clamp(lattice.cells[axis] / 12, 1, 64);
    for (int side = 0; side < 2; ++side) {
      if (faces.at(axis, side).type != "outflow") continue;
      sponge.present = true;
      sponge.cells[axis][side] = thickness;
      sponge.strength[axis] = static_cast<float>(rise / (thickness * thickness));
    }
  }
  return sponge;
}

Quanta quanta_for(double speed, double density, bool has_walls) {
  const auto reaching = [](double range) {
    return Quantum(
        static_cast<float>(std::exp2(std::ceil(std::log2(std::clamp(range, 1e-6, 1.0))))) /
        Quantum::counts);
  };
  // A wall that stops the flow at once sends out a wave of sqrt(3) times the speed, and shears it
  // by the whole speed in half a cell.
  const double wave = has_walls ? 3 * speed : 12 * speed * speed;
  return {reaching(wave + 2 * density), reaching(3 * speed + density),
          reaching(has_walls ? 2 * speed : speed / 2)};
}

}  // namespace spillway::lbm
