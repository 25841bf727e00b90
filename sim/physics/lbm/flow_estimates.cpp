#include "sim/physics/lbm/flow_estimates.hpp"

#include "sim/geometry/vectors.hpp"

namespace spillway::lbm {
namespace {

double length_along(const Grid& grid, int axis) { return grid.cells[axis] * grid.spacing[0]; }

// The distance to a wall across an axis, doubled; infinite if it has none.
double gap_across(const BoxDeck& box, int axis) {
  int walls = 0;
  for (int side = 0; side < 2; ++side) {
    const std::string& type = box.faces.at(axis, side).type;
    walls += type == "wall" || type == "velocity" || type == "flow_rate" ? 1 : 0;
  }
  return walls > 0 ? length_along(box.grid, axis) * 2 / walls : INFINITY;
}

// The longest extent of the vessel within the box; 0 if there is none.
double vessel_length(const BoxDeck& box) {
  double length = 0;
  for (const Body& body : box.obstacles.bodies()) {
    for (int a = 0; a < 3 && body.is_vessel; ++a) {
      length = std::max(length, std::min(body.bounds.high[a], box.grid.far_face(a)) -
                                    std::max(body.bounds.low[a], box.grid.origin[a]));
    }
  }
  return length;
}

// As if each inlet led into a round pipe as long as the vessel: 32 nu U L / D^2.
double vessel_drop(const BoxDeck& box) {
  double drop = 0;
  for (int i = 0; const Condition& condition : box.patches.all()) {
    const double speed = std::abs(box.moving.motion(i++).mean.at(condition.face / 2));
    drop = std::max(drop, 32 * box.scales.viscosity * speed * vessel_length(box) /
                              std::pow(condition.hydraulic_diameter, 2));
  }
  return drop;
}

// The outlets of a vessel may be much smaller than its inlets.
double outlet_speed(const BoxDeck& box) {
  Index cells = 0;
  for (const Condition& condition : box.patches.all())
    cells += condition.is_open() ? condition.cells : 0;
  if (cells == 0 || vessel_length(box) == 0) return 0;
  return box.moving.flow_rate() / (static_cast<double>(cells) * std::pow(box.grid.spacing[0], 2));
}

Point middle_of(const std::vector<Point>& points) {
  Point middle{};
  for (const Point& at : points)
    middle = vectors::plus(middle, 1 / static_cast<double>(points.size()), at);
  return middle;
}

// The peak speed in a duct between the faces of the highest and the lowest pressure: laminar, or
// turbulent with a friction factor of 0.015 if that is slower. It is infinite if nothing resists.
double pressure_driven_speed(const BoxDeck& box) {
  const double drop = box.pressures.drop() / box.density;
  if (drop == 0) return 0;
  const int high = box.pressures.highest(), low = box.pressures.lowest();
  double width = channel_width(box);
  if (vessel_length(box) > 0) {
    width = std::min({width, box.patches.all()[high].hydraulic_diameter,
                      box.patches.all()[low].hydraulic_diameter});
  }
  if (std::isinf(width) && box.obstacles.bodies().empty()) return INFINITY;
  if (std::isinf(width)) width = std::cbrt(box.grid.cells.volume()) * box.grid.spacing[0];
  const double length =
      std::max(width / 4, vectors::length(vectors::minus(middle_of(box.patches.samples(high)),
                                                         middle_of(box.patches.samples(low)))));
  return std::min(drop * width * width / (8 * box.scales.viscosity * length),
                  std::sqrt(2 * drop * std::max(1.0, 1.7 * width / (0.015 * length))));
}

}  // namespace

double channel_width(const BoxDeck& box) {
  return std::min({gap_across(box, 0), gap_across(box, 1), gap_across(box, 2)});
}

// That of plane Poiseuille flow, 12 nu U L / H^2, is summed over the axes that the fluid travels
// along and the gaps across each. For a square duct that is 16 % too low.
double viscous_drop(const BoxDeck& box) {
  double drop = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.faces.at(axis, 0).is_periodic()) continue;
    const std::array across{(axis + 1) % 3, (axis + 2) % 3};
    bool is_open = false;
    for (int side = 0; side < 2; ++side) {
      is_open =
          is_open || box.moving.is_crossed(axis, side) || box.patches.is_open(2 * axis + side);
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
  // A drop that the deck sets is given half the usual compression, since its flow rate is the
  // result.
  return std::max({drop, vessel_drop(box), 2 * box.pressures.drop() / box.density});
}

// A small difference between the two is only that of sampling a smooth profile.
double face_speed(const BoxDeck& box) {
  const double coarse = box.moving.coarse_peak_speed(), fine = box.moving.peak_speed();
  return box.edition != Edition::first && fine > 1.25 * coarse ? fine : coarse;
}

double falling_speed(const BoxDeck& box) {
  double head = 0;
  for (int a = 0; a < 3; ++a) head += std::abs(box.ambient.weight[a]) * length_along(box.grid, a);
  return std::sqrt(head / box.density);
}

// An acceleration gives the peak of plane Poiseuille flow.
double driven_speed(const BoxDeck& box, const Setting& reference) {
  if (!box.course.is_bounded) {
    throw reference.error(
        "is missing, and a formula of t grows without bound; give the highest speed that you "
        "expect");
  }
  if (box.heat && box.heat->lift != Point{} && box.heat->has_heaters() && face_speed(box) == 0 &&
      box.pressures.drop() == 0) {
    throw reference.error(
        "is missing, and the deck does not show how fast its heaters will make the fluid rise; "
        "give the highest speed that you expect");
  }
  const double size = vectors::length(box.peak_acceleration), width = channel_width(box);
  const double speed = std::max(size == 0 ? 0 : size * width * width / (8 * box.scales.viscosity),
                                pressure_driven_speed(box));
  if (std::isinf(speed)) {
    throw reference.error(
        "is missing, and without walls an accelerated flow has no speed of its own; "
        "give the highest speed that you expect");
  }
  return std::max({speed, outlet_speed(box), box.heat ? box.heat->buoyant_speed() : 0});
}

}  // namespace spillway::lbm
