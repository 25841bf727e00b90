#include "sim/physics/lbm/timed_values.hpp"

namespace spillway::lbm {

std::vector<int> timed_conditions(const BoxDeck& box) {
  const std::vector<Condition>& all = box.patches.all();
  std::vector<int> timed;
  for (int i = 0; i < std::ssize(all); ++i) {
    const FieldFormula* pressure = box.pressures.value(i);
    if (!box.moving.motion(i).is_timed() && (pressure == nullptr || !pressure->is_timed()))
      continue;
    const Setting value = all[i].setting["value"];
    const int axis = all[i].face / 2;
    if (timed.size() == most_timed_faces)
      throw value.error("at most {} faces and openings may depend on t; use fewer",
                        most_timed_faces);
    if (box.modelled.has_face(axis, all[i].face % 2) && all[i].type == "wall")
      throw value.error(
          "a wall with the wall model cannot depend on t; give it wall_model = \"none\"");
    const auto is_opposite = [&](int other) { return all[other].face == (all[i].face ^ 1); };
    if (box.grid.cells[axis] == 1 && std::ranges::any_of(timed, is_opposite))
      throw value.error("both faces of an axis one cell thick depend on t; use two cells or more");
    timed.push_back(i);
  }
  return timed;
}

TimedValues timed_values(const BoxDeck& box, const Units& units) {
  TimedValues values{.placing = placing_of(box.grid), .per_acceleration = 1 / units.acceleration()};
  for (const int i : box.timed) {
    TimedFace& face = values.faces.emplace_back(TimedFace{.face = box.patches.all()[i].face});
    if (const FieldFormula* pressure = box.pressures.value(i)) {
      face.is_pressure = true;
      face.value[0] = pressure->compiled();
      face.scale = 1 / units.pressure();
      face.ambient = box.ambient(box.grid.centre(0, 0, 0));
      for (int a = 0; a < 3; ++a) face.rise[a] = box.ambient.weight[a] * units.spacing;
    } else {
      const MovingFaces::Motion& motion = box.moving.motion(i);
      for (int a = 0; a < 3; ++a) face.value[a] = motion.velocity->at(a).compiled();
      face.scale = motion.scale / units.velocity();
    }
  }
  for (const auto& [axis, formula] : box.timed_acceleration)
    values.acceleration.emplace_back(axis, formula.compiled());
  return values;
}

}  // namespace spillway::lbm
