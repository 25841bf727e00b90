#include "sim/physics/lbm/box_deck.hpp"

#include "sim/physics/common/grid_table.hpp"

namespace spillway::lbm {
namespace {

Grid read_cubic_grid(const Setting& table) {
  Grid grid = read_grid(table);
  const auto [least, most] = std::ranges::minmax(grid.spacing);
  if (most - least > 1e-9 * most) {
    throw table[table["size"] ? "size" : "spacing"].error(
        "lbm needs cubic cells, but these measure {:.6g} x {:.6g} x {:.6g}; give one number as "
        "spacing, or make size proportional to cells",
        grid.spacing[0], grid.spacing[1], grid.spacing[2]);
  }
  grid.spacing.fill(grid.spacing[0]);
  return grid;
}

double length_along(const Grid& grid, int axis) { return grid.cells[axis] * grid.spacing[0]; }

// The distance to a wall across an axis, doubled; infinite if it has none.
double gap_across(const BoxDeck& box, int axis) {
  int walls = 0;
  for (int side = 0; side < 2; ++side) {
    const std::string& type = box.faces.at(axis, side).type;
    walls += type == "wall" || type == "velocity" ? 1 : 0;
  }
  return walls > 0 ? length_along(box.grid, axis) * 2 / walls : INFINITY;
}

double channel_width(const BoxDeck& box) {
  return std::min({gap_across(box, 0), gap_across(box, 1), gap_across(box, 2)});
}

// The pressure drop over the density of plane Poiseuille flow, 12 nu U L / H^2, summed over the
// axes that the fluid travels along and the gaps across each. For a square duct that is 16 % too
// low.
double viscous_drop(const BoxDeck& box) {
  double drop = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.faces.at(axis, 0).is_periodic()) continue;
    const std::array across{(axis + 1) % 3, (axis + 2) % 3};
    bool is_open = false;
    for (int side = 0; side < 2; ++side) {
      is_open = is_open || box.moving.is_crossed(axis, side) ||
                box.faces.at(axis, side).type == "outflow";
    }
    const double section = length_along(box.grid, across[0]) * length_along(box.grid, across[1]);
    for (const int a : across) {
      // Between closed ends, what sliding walls drag along must flow back.
      const double dragged =
          (box.moving.mean_velocity(a, 0)[axis] + box.moving.mean_velocity(a, 1)[axis]) / 2;
      const double speed = is_open ? box.moving.flow_rate() / section : std::abs(dragged);
      drop += 12 * box.scales.viscosity * speed * length_along(box.grid, axis) /
              std::pow(gap_across(box, a), 2);
    }
  }
  return drop;
}

// A small difference between the two is only that of sampling a smooth profile.
double face_speed(const BoxDeck& box) {
  const double coarse = box.moving.coarse_peak_speed(), fine = box.moving.peak_speed();
  return box.edition != Edition::first && fine > 1.25 * coarse ? fine : coarse;
}

// The speed of a fall through the box, sqrt(g h).
double falling_speed(const BoxDeck& box) {
  double head = 0;
  for (int a = 0; a < 3; ++a) head += std::abs(box.ambient.weight[a]) * length_along(box.grid, a);
  return std::sqrt(head / box.density);
}

// The peak of plane Poiseuille flow under the acceleration.
double driven_speed(const BoxDeck& box, const Setting& reference) {
  const double size = std::hypot(box.acceleration[0], box.acceleration[1], box.acceleration[2]);
  if (size == 0) return 0;
  const double width = channel_width(box);
  if (std::isinf(width)) {
    throw reference.error(
        "is missing, and without walls an accelerated flow has no speed of its own; "
        "give the highest speed that you expect");
  }
  return size * width * width / (8 * box.scales.viscosity);
}

}  // namespace

Edition edition_of(const DeckValues& saved) {
  const auto found = saved.find("fluid.edition");
  return found == saved.end() || found->second.text == "1" ? Edition::first : Edition::current;
}

BoxDeck::BoxDeck(const Deck& deck, Edition rules)
    : edition(rules),
      grid(read_cubic_grid(deck["grid"])),
      faces(deck["boundary"], {"periodic", "wall", "slip", "velocity", "outflow"}, {"wall_model"}),
      moving(faces, grid),
      obstacles(deck["body"], grid),
      modelled(deck, faces),
      quiet(deck["fluid"]["quiet"], grid, faces, moving),
      velocity(read_vector_field(deck["initial"].allow({"velocity", "pressure"})["velocity"])),
      pressure(deck["initial"]["pressure"]) {
  const Setting fluid = deck["fluid"];
  fluid.allow({"viscosity", "density", "reference_velocity", "acceleration", "turbulence",
               "wall_model", "quiet"});
  // No deck can give this key. Reading its default records it with the run's physics.
  static_cast<void>(fluid["edition"].integer(1, 2, static_cast<Index>(edition)));
  density = fluid["density"].positive(1);
  acceleration = fluid["acceleration"].vector(Point{});
  const bool has_bodies = !obstacles.bodies().empty();
  if (edition != Edition::first) {
    ambient = take_weight(acceleration, density, faces, grid);
    initial_ambient = ambient_part(pressure, ambient, faces, grid, has_bodies);
    if (!faces.has("outflow")) ambient.level = initial_ambient.level;
    if (!std::isfinite(falling_speed(*this)))
      throw fluid["acceleration"].error("gives a pressure that is not finite; check its unit");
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
  peak_pressure = std::max(-least, most);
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
  if (has_bodies && scales.reference_speed == 0) {
    throw reference.error(
        "is missing, and nothing in the deck moves; give the speed that coefficients refer to");
  }
}

}  // namespace spillway::lbm
