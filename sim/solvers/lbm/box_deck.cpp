#include "sim/solvers/lbm/box_deck.hpp"

#include "sim/engine/settings.hpp"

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

// The distance to a wall across the narrowest axis that has one, doubled; infinite if none has.
double channel_width(const BoxDeck& box) {
  double width = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    int walls = 0;
    for (int side = 0; side < 2; ++side) {
      const std::string& type = box.faces.at(axis, side).type;
      walls += type == "wall" || type == "velocity" ? 1 : 0;
    }
    if (walls > 0) width = std::min(width, box.grid.cells[axis] * box.grid.spacing[0] * 2 / walls);
  }
  return width;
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

BoxDeck::BoxDeck(const Deck& deck)
    : grid(read_cubic_grid(deck["grid"])),
      faces(deck["boundary"], {"periodic", "wall", "slip", "velocity", "outflow"}),
      moving(faces, grid),
      obstacles(deck["body"], grid),
      velocity(read_vector_field(deck["initial"].allow({"velocity", "pressure"})["velocity"])),
      pressure(deck["initial"]["pressure"]) {
  const Setting fluid = deck["fluid"];
  fluid.allow({"viscosity", "density", "reference_velocity", "acceleration", "turbulence"});
  density = fluid["density"].positive(1);
  acceleration = fluid["acceleration"].vector(Point{});
  scales = {.spacing = grid.spacing[0],
            .viscosity = fluid["viscosity"].positive(),
            .reference_speed = 0,
            .peak_speed = std::max(moving.peak_speed(), obstacles.peak_speed()),
            .has_walls = std::isfinite(channel_width(*this)) || !obstacles.bodies().empty(),
            .smagorinsky = fluid["turbulence"].choice({"none", "smagorinsky"}, 0) == 1};

  double least = INFINITY, most = -INFINITY;
  sample_cells(grid, [&](const Point& at) {
    scales.peak_speed =
        std::max(scales.peak_speed, std::hypot(velocity[0](at), velocity[1](at), velocity[2](at)));
    least = std::min(least, pressure(at));
    most = std::max(most, pressure(at));
  });
  peak_pressure = std::max(-least, most);
  const Setting reference = fluid["reference_velocity"];
  scales.reference_speed = reference
                               ? reference.positive()
                               : std::max({scales.peak_speed, std::sqrt((most - least) / density),
                                           driven_speed(*this, reference)});
  scales.peak_speed = std::max(scales.peak_speed, scales.reference_speed);
  if (!obstacles.bodies().empty() && scales.reference_speed == 0) {
    throw reference.error(
        "is missing, and nothing in the deck moves; give the speed that coefficients refer to");
  }
}

}  // namespace spillway::lbm
