#include "sim/physics/lbm/units.hpp"

#include <algorithm>

namespace spillway::lbm {
namespace {

// Cells per step at the reference speed.
constexpr double open_speed = 0.08, walled_speed = 0.05, risky_speed = 0.2;
// Speed times spacing over viscosity.
constexpr double risky_open_reynolds = 400, risky_walled_reynolds = 100;
constexpr double slipping_tau = 2;

}  // namespace

double choose_time_step(const Setting& run, const FlowScales& scales, double longest) {
  const double crossing = scales.spacing / scales.reference_speed;
  if (run["time_step"]) {
    if (run["cfl"]) throw run["cfl"].error("give this or time_step, not both");
    return run["time_step"].positive();
  }
  if (run["cfl"]) {
    if (scales.reference_speed == 0)
      throw run["cfl"].error("needs fluid.reference_velocity; give that too");
    return run["cfl"].positive() * crossing;
  }
  // A slow, viscous flow is limited by its relaxation time instead.
  const double viscous =
      lattice_viscosity(exact_wall_tau) * scales.spacing * scales.spacing / scales.viscosity;
  return std::min({viscous, longest, (scales.has_walls ? walled_speed : open_speed) * crossing});
}

void require_representable(const Deck& deck, const FlowScales& scales, const Units& units,
                           double acceleration, bool has_fp32_outputs) {
  const double largest = has_fp32_outputs ? 1e36 : 1e150;
  for (const auto& [name, size] : {std::pair{"speeds", units.velocity()},
                                   {"pressures", units.pressure()},
                                   {"rates of strain", 1 / units.time_step}}) {
    if (size < largest && size > 1 / largest) continue;
    throw deck["fluid"].error(
        "{} of about {:.3g} are beyond the range of the outputs, {:.0e} to {:.0e}; check the "
        "speeds, pressures, density, viscosity and spacing, or use other units",
        name, size, 1 / largest, largest);
  }
  // A lattice that is only somewhat too fast diverges and says so. Far beyond that, its first
  // state already overflows.
  constexpr double absurd = 1e6;
  for (const auto& [name, size] : {std::pair{"highest speed", scales.peak_speed / units.velocity()},
                                   {"acceleration", acceleration / units.acceleration()},
                                   {"viscosity", lattice_viscosity(units.tau(scales.viscosity))}}) {
    if (size < absurd) continue;
    throw deck["fluid"].error(
        "the {} is {:.3g} in cells and steps, where it must be below 1; check its unit, or shorten "
        "the time step",
        name, size);
  }
}

WordList stability_warnings(const FlowScales& scales, const Units& units) {
  WordList warnings;
  if (const double speed = scales.peak_speed / units.velocity(); speed > risky_speed) {
    warnings.push_back(fmt::format(
        "the lattice is too fast and may be unstable: a speed of {:.3g} crosses {:.2g} cells per "
        "step. "
        "Keep that under {}: raise fluid.reference_velocity, or lower run.cfl or run.time_step",
        scales.peak_speed, speed, risky_speed));
  }
  const double limit = scales.has_walls ? risky_walled_reynolds : risky_open_reynolds;
  if (const double reynolds = scales.peak_speed * scales.spacing / scales.viscosity;
      reynolds > limit && !scales.smagorinsky) {
    warnings.push_back(fmt::format(
        "the viscosity is too thin for this grid, which may be unstable: the Reynolds "
        "number of one "
        "cell is {:.3g}. Keep it under {}: use more cells, or fluid.turbulence = \"smagorinsky\"",
        reynolds, limit));
  }
  if (const double tau = units.tau(scales.viscosity); tau > slipping_tau) {
    warnings.push_back(
        fmt::format("the time step is long for this viscosity (relaxation time {:.3g} "
                    "steps), which costs accuracy; lower run.cfl or run.time_step",
                    tau));
  }
  return warnings;
}

}  // namespace spillway::lbm
