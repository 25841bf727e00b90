#include "sim/physics/thermal/thermal_deck.hpp"

#include <numeric>

namespace spillway::thermal {

ThermalDeck::ThermalDeck(const Deck& deck, const Grid& cells, const std::vector<Body>& bodies,
                         const lbm::FacePatches& patches, bool flows)
    : grid(cells),
      has_flow(flows),
      is_steady(deck["run"]["steady"]),
      material(deck["heat"], grid,
               flows ? WordList{"gravity", "expansion", "reference_temperature"} : WordList{}),
      conditions(deck["body"], bodies, patches, grid, flows),
      initial(deck["initial"]["temperature"], grid,
              flows && deck["heat"]["reference_temperature"]
                  ? deck["heat"]["reference_temperature"].number()
                  : 0) {
  if (has_flow && material.capacities.least < material.capacities.most)
    throw deck["heat"]["capacity"].error("must be the same all through a fluid; give one number");
  std::vector<Point> points;
  sample_cells(grid, [&](const Point& at) { points.push_back(at); });

  for (const HeatCondition* condition : conditions.all()) {
    if (condition->is_temperature()) temperatures.include(condition->course.range);
    settles_at = std::max(settles_at, condition->course.settles_at);
  }
  for (const FieldFormula* source : {&material.source, &material.power_density}) {
    if (source->is_timed())
      settles_at = std::max(settles_at, course_of(*source, points).settles_at);
  }
  for (const std::optional<Conductor>& conductor : conditions.conductors) {
    if (conductor && conductor->power)
      settles_at =
          std::max(settles_at, course_of(*conductor->power, std::span(points).first(1)).settles_at);
  }

  // FP32 has the most digits near zero, so that is put where the temperatures will end.
  const ValueRange at_start = course_of(initial, points).range;
  const ValueRange& at_end = temperatures.least <= temperatures.most ? temperatures : at_start;
  reference = datum = std::midpoint(at_end.least, at_end.most);
  temperatures.include(at_start);
  for (int named = 0; named < std::ssize(conditions.faces); ++named) {
    const int i = named < 6 ? grid.axes.face(named) : named;
    HeatCondition& face = conditions.faces[i];
    const std::vector<Point> on_face = patches.samples(i);
    if (face.touch != Touch::inlet || on_face.empty()) continue;
    ValueRange range;
    for (const Point& at : on_face) range.include({(*face.value)(at), (*face.value)(at)});
    datum = std::midpoint(range.least, range.most);
    break;
  }
  if (has_flow) read_buoyancy(deck["heat"]);
}

void ThermalDeck::read_buoyancy(const Setting& table) {
  const Setting gravity = table["gravity"], expansion = table["expansion"];
  if (!gravity && !expansion) return;
  if (!gravity || !expansion)
    throw(gravity ? expansion : gravity)
        .error("is missing; buoyancy needs both gravity and expansion");
  lift = gravity.vector();
  for (double& component : lift) component *= -expansion.number();
  neutral = table["reference_temperature"].number(reference);
}

bool ThermalDeck::has_sources() const {
  const auto is_on = [](FieldFormula field) { return !field.is_constant() || field({}) != 0; };
  return is_on(material.source) || is_on(material.power_density);
}

bool ThermalDeck::has_heaters() const {
  return has_sources() ||
         std::ranges::any_of(conditions.all(),
                             [](const HeatCondition* c) { return c->touch == Touch::flux; }) ||
         std::ranges::any_of(conditions.conductors, [](const auto& c) { return c && c->power; });
}

// 1 / (2 k sum(1 / h^2)). Beside a better conductor a cell has up to twice its own conductance.
// With one capacity and no bodies, that neighbour's own limit allows for it.
double ThermalDeck::limit_for(double diffusivity) const {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells[axis] > 1 || grid.cells.volume() == 1)
      sum += std::pow(grid.spacing.at(axis), -2);
  }
  const bool is_mixed =
      conditions.has_conductors() || material.capacities.least < material.capacities.most;
  return 1 / ((is_mixed ? 4 : 2) * diffusivity * sum);
}

double ThermalDeck::highest_diffusivity() const {
  double highest = material.highest_diffusivity;
  for (const std::optional<Conductor>& conductor : conditions.conductors) {
    if (conductor && !is_steady)
      highest = std::max(highest, conductor->conductivity / conductor->capacity);
  }
  return highest;
}

double ThermalDeck::stability_limit() const { return limit_for(highest_diffusivity()); }

void ThermalDeck::require_stable(const Setting& run, double time_step) const {
  // The limit as it is printed must pass.
  if (time_step <= stability_limit() * (1 + 5e-9)) return;
  throw run[run["cfl"] ? "cfl" : "time_step"].error(
      "gives a step of {:.6g}, above the stability limit of {:.9g} for this grid and a diffusivity "
      "of {:.6g}; "
      "lower it, or remove it to have one chosen",
      time_step, stability_limit(), highest_diffusivity());
}

double ThermalDeck::buoyant_speed() const {
  double head = 0;
  for (int a = 0; a < 3; ++a) head += std::abs(lift[a]) * grid.cells[a] * grid.spacing[a];
  return std::sqrt(head *
                   (std::max(temperatures.most, neutral) - std::min(temperatures.least, neutral))) /
         2;
}

}  // namespace spillway::thermal
