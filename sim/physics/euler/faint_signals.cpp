#include "sim/physics/euler/faint_signals.hpp"

#include <algorithm>

#include "sim/physics/common/precision.hpp"

namespace spillway::euler {

void GasSurvey::include(const Gas<double>& gas,
                        const Primitive<double, field::with_scalar>& state) {
  for (int f = 0; f < field::with_scalar; ++f) ranges.at(f).include({state.at(f), state.at(f)});
  const double internal = gas.heat_per_pressure * state[field::pressure];
  energy_ratio = std::max(energy_ratio, total_energy(gas, state) / internal);
}

WordList faint_signals(const Setup& setup, const GasSurvey& survey) {
  using namespace field;
  const double rounding = Precision{.fp64 = false}.rounding();
  const auto level = [&](int f) {
    return std::max(-survey.ranges.at(f).least, survey.ranges.at(f).most);
  };
  const auto spread = [&](int f) {
    const double range = survey.ranges.at(f).most - survey.ranges.at(f).least;
    // A formula that is constant on paper may still vary in its last bits.
    return range > 1e-14 * level(f) ? range : 0;
  };
  // A wave as long as the grid changes by about its height over the cell count in a step, and
  // that change must outlast rounding too.
  const Extent n = setup.bounds.cells;
  const double faint = std::max({200, n.x, n.y, n.z}) * rounding;

  WordList warnings;
  const auto warn = [&](const std::string& text) {
    warnings.push_back(text + "; set run.precision to \"fp64\"");
  };
  const auto check = [&](const char* name, double variation, double against) {
    if (variation == 0 || variation >= faint * against) return;
    warn(fmt::format(
        "the {} varies by about {:.2g}, and FP32 rounds it by up to {:.2g} in each step", name,
        variation, rounding * against));
  };

  // The pressure is what remains of the total energy, so it has that energy's rounding.
  if (rounding * survey.energy_ratio > 3e-4) {
    warn(
        fmt::format("the gas's energy is {:.2g} times its heat, so FP32 rounds the pressure by up "
                    "to {:.2g} % in each step",
                    survey.energy_ratio, 100 * rounding * survey.energy_ratio));
  }
  // Unless the deck gives the pressure that goes with it, a difference in velocity makes sound.
  const double shear = std::max({spread(velocity), spread(velocity + 1), spread(velocity + 2)});
  const double sound = std::sqrt(setup.gas.gamma * level(pressure) / level(density));
  double push = spread(pressure) > 0 ? std::max(spread(pressure), level(density) * shear * shear)
                                     : level(density) * shear * std::max(sound, shear);
  for (int axis = 0; axis < 3; ++axis) {
    if (setup.bounds.edges.at(axis)[0] == Edge::periodic) continue;
    push = std::max(push, level(density) * std::abs(setup.bounds.fall.at(axis)) * n[axis]);
  }
  if (warnings.empty()) check("pressure", push, level(pressure) * survey.energy_ratio);
  if (push == 0) check("density", spread(density), level(density));
  check("scalar", spread(scalar), level(scalar));
  // The reconstruction multiplies the scalar's differences in pairs.
  if (spread(scalar) > 0 && spread(scalar) < 1e-15) {
    warn(fmt::format("the scalar varies by only {:.2g}, which is too small for FP32",
                     spread(scalar)));
  }
  for (const int f : {density, pressure}) {
    const double amplitude = survey.noise.at(f);
    if (amplitude == 0 || amplitude >= rounding * survey.ranges.at(f).least) continue;
    warn(fmt::format("initial.noise.{} has no effect, since FP32 rounds {:.2g} away",
                     f == density ? "density" : "pressure", amplitude));
  }
  return warnings;
}

}  // namespace spillway::euler
