#include "sim/physics/thermal/conditions.hpp"

namespace spillway::thermal {
namespace {

// The one of these keys that a table has, if any.
std::optional<Setting> one_key_of(const Setting& table, const WordList& keys) {
  std::optional<Setting> found;
  for (const std::string& key : keys) {
    if (!table.is_table() || !table[key]) continue;
    if (found) throw table[key].error("give this or {}, not both", found->key());
    found = table[key];
  }
  return found;
}

HeatCondition with_value(Touch touch, const Setting& value, const Grid& grid) {
  return {touch, FieldFormula(value, grid, {}, Sign::any, Timing::timed)};
}

HeatCondition face_of_flow(const lbm::Condition& face, const Grid& grid) {
  const std::optional<Setting> key = one_key_of(face.setting, {"temperature", "heat_flux"});
  const bool is_flux = key && key->key().ends_with("flux");
  if (key && face.is_periodic())
    throw key->error("a periodic face cannot have this; make it a wall");
  if (!face.lets_through())
    return key ? with_value(is_flux ? Touch::flux : Touch::held, *key, grid) : HeatCondition{};
  if (is_flux) throw key->error("only a wall can have this; give the temperature of what enters");
  return key ? with_value(Touch::inlet, *key, grid) : HeatCondition{Touch::outlet};
}

HeatCondition face_of_solid(const lbm::Condition& face, const Grid& grid) {
  if (face.is_periodic() || face.type == "insulated") return {};
  const bool is_flux = face.type == "flux", is_convective = face.type == "convective";
  if (!face.value) {
    throw face.setting.error("needs a {}; write {{ type = \"{}\", {}value = 0 }}",
                             is_flux ? "heat flux" : "temperature", face.type,
                             is_convective ? "coefficient = 10, " : "");
  }
  HeatCondition condition = with_value(is_flux ? Touch::flux : Touch::held, *face.value, grid);
  if (is_convective) condition.film_resistance = 1 / face.setting["coefficient"].positive();
  return condition;
}

// Some hundred corners of a mesh, moved into the box.
std::vector<Point> points_on(const Body& body, const Grid& grid) {
  std::vector<Point> points;
  const Index count = std::ssize(body.mesh.facets);
  for (Index i = 0; i < count; i += count / 100 + 1) {
    for (Point corner : body.mesh.facets[i].corners) {
      for (int a = 0; a < 3; ++a)
        corner[a] = std::clamp(corner[a], grid.origin[a], grid.far_face(a));
      points.push_back(corner);
    }
  }
  return points;
}

}  // namespace

HeatConditions::HeatConditions(const Setting& tables, const std::vector<Body>& meshes,
                               const lbm::FacePatches& patches, const Grid& grid, bool has_flow) {
  for (int i = 0; const lbm::Condition& face : patches.all()) {
    HeatCondition& own =
        faces.emplace_back(has_flow ? face_of_flow(face, grid) : face_of_solid(face, grid));
    if (own.value) own.course = course_of(*own.value, patches.samples(i));
    ++i;
  }
  for (int named = 0; named < 6; ++named) {
    const int face = grid.axes.face(named);
    if (patches.all()[face].is_periodic()) continue;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      if (patches.all()[i].face == face) faces[i].column = static_cast<int>(columns.size());
    }
    columns.push_back(patches.all()[face].name);
  }

  for (std::size_t i = 0; const Setting& table : tables.items()) {
    const Body& mesh = meshes[i++];
    const std::optional<Setting> key =
        one_key_of(table, {"temperature", "heat_flux", "conductivity"});
    HeatCondition& own = bodies.emplace_back();
    std::optional<Conductor>& conductor = conductors.emplace_back();
    if (table["conductivity"]) {
      if (!table["capacity"])
        throw table["capacity"].error(
            "is missing; give the heat capacity per volume, which is the density times the "
            "specific heat");
      conductor = {
          table["conductivity"].positive(), table["capacity"].positive(), {}, table.place()};
      if (table["power"]) conductor->power = FieldFormula(table["power"].of_time());
    } else if (const auto extra = table[table["power"] ? "power" : "capacity"]) {
      throw extra.error(
          "is for a body that conducts; give it a conductivity, and no temperature or heat_flux");
    } else if (key) {
      own = with_value(table["heat_flux"] ? Touch::flux : Touch::held, *key, grid);
      own.course = course_of(*own.value, points_on(mesh, grid));
    }
    if (std::ranges::count(columns, mesh.name) > 0 || mesh.name == "step" || mesh.name == "time")
      throw table["name"].error("heat_flows.csv has another column called '{}'; rename the body",
                                mesh.name);
    own.column = static_cast<int>(columns.size());
    columns.push_back(mesh.name);
  }

  int timed = 0;
  for (auto* list : {&faces, &bodies}) {
    for (HeatCondition& own : *list) {
      if (own.value && own.value->is_timed()) own.timed = timed++;
    }
  }
}

bool HeatConditions::has_conductors() const {
  return std::ranges::any_of(conductors,
                             [](const auto& conductor) { return conductor.has_value(); });
}

std::vector<const HeatCondition*> HeatConditions::all() const {
  std::vector<const HeatCondition*> found;
  for (const auto* list : {&faces, &bodies}) {
    for (const HeatCondition& own : *list) found.push_back(&own);
  }
  return found;
}

void refuse_heat_keys(const Deck& deck, const lbm::FacePatches& patches) {
  std::vector<Setting> tables = deck["body"].items();
  tables.push_back(deck["initial"]);
  for (const lbm::Condition& face : patches.all()) tables.push_back(face.setting);
  for (const Setting& table : tables) {
    for (const char* key : {"temperature", "heat_flux", "conductivity", "capacity", "power"}) {
      if (table.is_table() && table[key])
        throw table[key].error(
            "the flow carries no heat; add a [heat] table with its conductivity and capacity");
    }
  }
}

}  // namespace spillway::thermal
