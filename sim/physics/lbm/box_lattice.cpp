#include "sim/physics/lbm/box_lattice.hpp"

#include <fmt/ranges.h>

#include "sim/geometry/vectors.hpp"
#include "sim/physics/lbm/compression.hpp"
#include "sim/physics/lbm/heated_flow.hpp"
#include "sim/physics/lbm/lattice_setup.hpp"

namespace spillway::lbm {
namespace {

Face face_of(const FacePatches& patches, int face) {
  const std::string& type = patches.all()[face].type;
  if (type == "periodic") return Face::periodic;
  if (type == "slip") return Face::slip;
  return patches.is_open(face) ? Face::outflow : Face::wall;
}

// Each step's gain is rounded: to whole counts in fixed16, and to the last bit of the momentum of
// the fastest face in FP32.
void require_force_registers(const Setting& acceleration, const Lattice& lattice,
                             const Units& units, const BoxDeck& box) {
  const bool is_fixed = lattice.precision == Precision::fixed16;
  const double least = is_fixed ? 8 * lattice.quanta.momentum.size()
                                : 0x1p-25 * box.moving.peak_speed() / units.velocity();
  const bool is_lost = std::ranges::any_of(box.peak_acceleration, [&](double component) {
    return component != 0 && std::abs(component) / units.acceleration() < least;
  });
  if (!is_lost || lattice.precision == Precision::fp64) return;
  if (is_fixed) {
    throw acceleration.error(
        "is too small to register in fixed16, which needs at least {:.3g} here; use "
        "run.precision = \"fp32\"",
        least * units.acceleration());
  }
  acceleration.warn(
      "has no effect in fp32 where the flow is fast, as it is below {:.3g}; use "
      "run.precision = \"fp64\"",
      least * units.acceleration());
}

}  // namespace

Units box_units(const Deck& deck, const BoxDeck& box) {
  double longest = box.edition == Edition::first
                       ? INFINITY
                       : time_step_compressing_by(usual_compression, box.scales);
  if (box.heat)
    longest = std::min(longest, thermal::ThermalDeck::usual_cfl * box.heat->stability_limit());
  const double time_step = choose_time_step(deck["run"], box.scales, longest);
  if (box.heat) box.heat->require_stable(deck["run"], time_step);
  return {box.scales.spacing, time_step, box.density};
}

Lattice box_lattice(const Deck& deck, const BoxDeck& box, const Units& units) {
  const FlowScales& scales = box.scales;
  const Setting average_from = deck["output"]["average_from"];
  Lattice lattice{.cells = box.grid.cells};
  lattice.precision =
      deck["run"]["precision"].choice_of({"fp32", "fp64", "fixed16"}, Precision::fp32);
  Point force = box.acceleration;
  require_representable(deck, scales, units, vectors::length(box.peak_acceleration),
                        lattice.precision != Precision::fp64 || average_from);
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side)
      lattice.faces[axis][side] = face_of(box.patches, 2 * axis + side);
  }
  lattice.has_mask =
      !box.obstacles.bodies().empty() || box.faces.periodic() != std::array{true, true, true};
  lattice.near_solids = box.obstacles.cells_near(box.faces.periodic());
  for (double& component : force) component /= units.acceleration();
  set_fluid(lattice, units.tau(scales.viscosity), force, scales.smagorinsky);
  lattice.quiet = box.quiet.timing();
  lattice.is_internal = box.pressures.any() || box.patches.has("flow_rate") ||
                        box.patches.all().size() > 6 || (box.heat && !lattice.quiet.is_on()) ||
                        std::ranges::any_of(box.obstacles.bodies(), &Body::is_vessel);
  if (lattice.quiet.is_on() && (lattice.is_internal || !box.timed.empty())) {
    throw deck["fluid"]["quiet"].error(
        "is for a wind tunnel with a steady \"velocity\" face and an \"outflow\" face, and no "
        "vessel or opening; remove it");
  }
  if (box.heat) lattice.buoyancy = buoyancy_on_lattice(*box.heat, units, lattice.precision);
  lattice.has_wall_model = box.modelled.any();
  lattice.wall_viscosity = static_cast<float>(lattice_viscosity(units.tau(scales.viscosity)));
  const double speed = scales.peak_speed / units.velocity();
  lattice.sponge = sponge_for(lattice, box.faces, speed);
  // The room for sound also holds a drop that is no larger than the speed.
  const double drop =
      box.edition == Edition::first ? 0 : scales.viscous_drop * units.density / units.pressure();
  lattice.quanta = quanta_for(speed, box.peak_pressure / units.pressure(), scales.has_walls);
  if (drop > speed) lattice.quanta.density = quanta_for(speed, drop, scales.has_walls).density;
  require_force_registers(deck["fluid"]["acceleration"], lattice, units, box);
  if (average_from) {
    // A sample for each cell that the flow crosses misses nothing, and costs little.
    lattice.averaging = {
        .is_on = true,
        .first = std::max<Index>(1, first_step_at(average_from.non_negative(), units.time_step)),
        .every = std::llround(std::clamp(1 / speed, 1.0, 50.0))};
  }
  return lattice;
}

Index last_step_of(const Setting& run, double time_step) {
  const Setting steps = run["steps"], end = run["end_time"];
  return std::min(steps ? steps.integer(0, max_steps) : never,
                  end ? first_step_at(end.non_negative(), time_step) : never);
}

bool needs_wide_pressure(const BoxDeck& box) {
  const double ambient = std::abs(box.ambient.level) + std::abs(box.ambient.head(box.grid.origin)) +
                         std::abs(box.ambient.head(
                             {box.grid.far_face(0), box.grid.far_face(1), box.grid.far_face(2)}));
  return ambient > 100 * box.density * std::pow(box.scales.peak_speed, 2);
}

Facts pressure_facts(const BoxDeck& box, const Units& units) {
  Facts all;
  if (units.time_step == time_step_compressing_by(usual_compression, box.scales)) {
    all.push_back({"time step", "shortened, so that the pressure drop hardly changes the density"});
  }
  if (const double level = box.initial_ambient.level; level != 0 && !box.pressures.any()) {
    all.push_back(
        {"pressure", fmt::format("the level of {:.6g} moves nothing; {}", level,
                                 box.patches.has("outflow")
                                     ? "outputs give the pressure above that of the outflow"
                                     : "outputs include it")});
  }
  if (box.ambient.has_weight()) {
    all.push_back({"gravity", fmt::format("faces bear it, so it adds only buoyancy and a "
                                          "hydrostatic pressure, which is zero at ({})",
                                          box.grid.axes.text(box.ambient.datum))});
  }
  return all;
}

}  // namespace spillway::lbm
