#include "sim/physics/lbm/box_deck.hpp"

#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/lbm/flow_estimates.hpp"
#include "sim/physics/lbm/heated_flow.hpp"
#include "sim/physics/lbm/timed_values.hpp"

namespace spillway::lbm {
namespace {

Grid read_cubic_grid(const Setting& table) {
  Grid grid = read_grid(table);
  const auto [least, most] = std::ranges::minmax(grid.spacing);
  const auto [dx, dy, dz] = grid.axes(grid.spacing);
  if (most - least > 1e-9 * most) {
    throw table[table["size"] ? "size" : "spacing"].error(
        "lbm needs cubic cells, but these measure {:.6g} x {:.6g} x {:.6g}; give one number as "
        "spacing, or make size proportional to cells",
        dx, dy, dz);
  }
  grid.spacing.fill(dx);
  return grid;
}

}  // namespace

Edition edition_of(const DeckValues& saved) {
  const auto found = saved.find("fluid.edition");
  return found == saved.end() || found->second.text == "1" ? Edition::first : Edition::current;
}

BoxDeck::BoxDeck(const Deck& deck, Edition rules)
    : edition(rules),
      grid(read_cubic_grid(deck["grid"])),
      faces(deck["boundary"],
            {"periodic", "wall", "slip", "velocity", "outflow", "pressure", "flow_rate"},
            {"wall_model", "absorbing", "temperature", "heat_flux"}),
      obstacles(deck["body"], grid,
                {"centre", "angular_velocity", "reference_area", "reference_length", "wall_model",
                 "fluid"}),
      patches(deck["opening"], faces, grid, obstacles.bodies()),
      moving(patches, grid),
      pressures(patches, grid),
      modelled(deck, faces),
      quiet(deck["fluid"]["quiet"], grid, patches, moving),
      velocity(read_vector_field(
          deck["initial"].allow({"velocity", "pressure", "temperature"})["velocity"])),
      pressure(deck["initial"]["pressure"]) {
  const Setting fluid = deck["fluid"];
  fluid.allow({"viscosity", "density", "reference_velocity", "acceleration", "turbulence",
               "wall_model", "quiet"});
  // No deck can give this key. Reading its default records it with the run's physics.
  static_cast<void>(fluid["edition"].integer(1, 2, static_cast<Index>(edition)));
  density = fluid["density"].positive(1);
  read_acceleration(fluid["acceleration"]);
  const bool has_bodies = !obstacles.bodies().empty();
  if (edition != Edition::first) {
    ambient = take_weight(acceleration, density, faces, grid);
    initial_ambient = ambient_part(pressure, ambient, faces, grid, has_bodies);
    if (!patches.has_open()) ambient.level = initial_ambient.level;
    pressures.share_out(ambient);
    // An initial pressure near those of the faces counts as it stands. One far from them is on
    // another scale.
    if (pressures.any() && deck["initial"]["pressure"] &&
        std::abs(initial_ambient.level - ambient.level) <= 10 * pressures.drop())
      initial_ambient.level = ambient.level;
    if (!std::isfinite(falling_speed(*this)))
      throw fluid["acceleration"].error("gives a pressure that is not finite; check its unit");
  }
  for (int a = 0; a < 3; ++a) peak_acceleration[a] += acceleration[a];
  course.include(pressures.course());
  for (int i = 0; i < std::ssize(patches.all()); ++i) course.include(moving.motion(i).course);
  timed = timed_conditions(*this);
  if (deck["heat"]) {
    heat.emplace(deck, grid, obstacles.bodies(), patches, true);
    require_inlet_temperatures(*this);
    course.settles_at = std::max(course.settles_at, heat->settles_at);
  } else {
    thermal::refuse_heat_keys(deck, patches);
  }
  scales = {.spacing = grid.spacing[0],
            .viscosity = fluid["viscosity"].positive(),
            .reference_speed = 0,
            .peak_speed = std::max(face_speed(*this), obstacles.peak_speed()),
            .has_walls = std::isfinite(channel_width(*this)) || has_bodies,
            .smagorinsky = fluid["turbulence"].choice({"none", "smagorinsky"}, 0) == 1};

  double least = INFINITY, most = -INFINITY;
  sample_cells(grid, [&](const Point& at) {
    scales.peak_speed =
        std::max(scales.peak_speed, std::hypot(velocity[0](at), velocity[1](at), velocity[2](at)));
    const double gauge = pressure(at) - initial_ambient(at);
    least = std::min(least, gauge), most = std::max(most, gauge);
  });
  // What is left of a pressure that is all ambient is rounding, and must set no speed.
  const double taken =
      std::abs(initial_ambient.level) +
      (initial_ambient.has_weight() ? density * std::pow(falling_speed(*this), 2) : 0);
  if (most - least < 1e-13 * taken) least = most = 0;
  peak_pressure = std::max({-least, most, pressures.course().peak()});
  scales.initial_drop = (std::max(most, 0.0) - std::min(least, 0.0)) / density;
  scales.viscous_drop = viscous_drop(*this);
  const Setting reference = fluid["reference_velocity"];
  scales.reference_speed = reference
                               ? reference.positive()
                               : std::max({scales.peak_speed, std::sqrt((most - least) / density),
                                           driven_speed(*this, reference)});
  scales.peak_speed = std::max(scales.peak_speed, scales.reference_speed);
  // A fluid at rest under gravity has no speed, but coefficients and run.cfl need one.
  if (scales.reference_speed == 0 && (has_bodies || deck["run"]["cfl"]))
    scales.reference_speed = falling_speed(*this);
  // Nor does a fluid that only conducts.
  if (scales.reference_speed == 0 && heat)
    scales.reference_speed =
        scales.viscosity / (scales.spacing * std::max({grid.cells.x, grid.cells.y, grid.cells.z}));
  if (has_bodies && scales.reference_speed == 0) {
    throw reference.error(
        "is missing, and nothing in the deck moves; give the speed that coefficients refer to");
  }
}

void BoxDeck::read_acceleration(const Setting& setting) {
  const auto parts = setting.components("three numbers, [x, y, z]");
  for (int axis = 0; axis < 3; ++axis) {
    FieldFormula component(parts[axis].of_time(0));
    if (!component.is_timed()) {
      acceleration[axis] = component({});
      continue;
    }
    const TimeCourse own = course_of(component, std::vector<Point>(1));
    peak_acceleration[axis] = own.peak();
    course.include(own);
    timed_acceleration.emplace_back(axis, component);
  }
}

}  // namespace spillway::lbm
