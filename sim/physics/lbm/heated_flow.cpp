#include "sim/physics/lbm/heated_flow.hpp"

#include <fmt/ranges.h>

namespace spillway::lbm {

void require_inlet_temperatures(const BoxDeck& box) {
  const std::vector<Condition>& all = box.patches.all();
  const auto has_temperature = [&](int i) {
    return box.heat->conditions.faces[i].touch == thermal::Touch::inlet;
  };
  const auto refuse = [&](int i) {
    throw all[i].setting.error(
        "fluid enters here, but has no temperature; add temperature = ... to this table");
  };
  double surplus = 0;
  std::vector<int> open;
  for (int i = 0; i < std::ssize(all); ++i) {
    const MovingFaces::Motion& motion = box.moving.motion(i);
    if (motion.inflow > 0 && !has_temperature(i)) refuse(i);
    surplus += motion.inflow - motion.outflow;
    if (all[i].is_open() && all[i].cells > 0) open.push_back(i);
  }
  if (surplus > 0 || open.empty()) return;
  if (box.pressures.drop() > 0 && !has_temperature(box.pressures.highest()))
    refuse(box.pressures.highest());
  if (surplus < 0 && std::ranges::none_of(open, has_temperature)) refuse(open.front());
}

Buoyancy buoyancy_on_lattice(const thermal::ThermalDeck& heat, const Units& units,
                             Precision precision) {
  Buoyancy buoyancy{.neutral = heat.neutral - heat.reference,
                    .has_fp64_temperatures = precision == Precision::fp64 || heat.is_varied()};
  for (int a = 0; a < 3; ++a) buoyancy.lift[a] = heat.lift[a] / units.acceleration();
  return buoyancy;
}

WordList heat_warnings(const BoxDeck& box) {
  const thermal::HeatConditions& conditions = box.heat->conditions;
  WordList names;
  for (std::size_t i = 0; const Condition& face : box.patches.all()) {
    if (conditions.faces[i++].touch < thermal::Touch::inlet && conditions.faces[i - 1].touch &&
        box.modelled.has_face(face.face / 2, face.face % 2))
      names.push_back(face.name);
  }
  for (std::size_t i = 0; const Body& body : box.obstacles.bodies()) {
    if ((conditions.bodies[i].touch || conditions.conductors[i]) && box.modelled.has_body(i))
      names.push_back(body.name);
    ++i;
  }
  if (names.empty()) return {};
  return {
      fmt::format("the wall model is for friction alone. On {}, heat crosses the first half cell "
                  "by conduction only, so unless that lies in the viscous "
                  "sublayer, the wall passes too little heat or gets too hot; use more cells",
                  fmt::join(names, ", "))};
}

}  // namespace spillway::lbm
