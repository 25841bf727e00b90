#include "sim/geometry/body.hpp"

#include <fmt/ranges.h>

#include <numbers>

#include "io/base/quantities.hpp"
#include "sim/geometry/burial.hpp"
#include "sim/geometry/vectors.hpp"

namespace spillway {
namespace {

// Right-handed, about one of the fixed axes. Quarter turns are exact.
void rotate(Point& point, int axis, double degrees) {
  const auto tidy = [&](double value) {
    return std::fmod(degrees, 90) == 0 ? std::round(value) : value;
  };
  const double radians = degrees * std::numbers::pi / 180;
  const double cosine = tidy(std::cos(radians)), sine = tidy(std::sin(radians));
  double &a = point.at((axis + 1) % 3), &b = point.at((axis + 2) % 3);
  std::tie(a, b) = std::pair{cosine * a - sine * b, sine * a + cosine * b};
}

void place_mesh(const Setting& table, Body& body) {
  const Setting scaling = table["scale"];
  Point scale{};
  for (int axis = 0; axis < 3; ++axis) {
    scale.at(axis) =
        (scaling.is_list() ? scaling.items(3, "one number or three")[axis] : scaling).positive(1);
  }
  const Point degrees = body.axes(table["rotate_degrees"].vector(Point{})),
              shift = table["translate"].vector(Point{});
  for (Facet& facet : body.mesh.facets) {
    for (Point& corner : facet.corners) {
      for (int axis = 0; axis < 3; ++axis) corner.at(axis) *= scale.at(axis);
      for (int axis = 0; axis < 3; ++axis) {
        if (degrees.at(axis) != 0) rotate(corner, axis, degrees.at(axis));
      }
    }
    swap_axes(facet.corners, body.axes);
    for (Point& corner : facet.corners) {
      for (int axis = 0; axis < 3; ++axis) corner.at(axis) += shift.at(axis);
      body.bounds.add(corner);
    }
  }
  body.centre = table["centre"].vector(shift);
}

void require_in_grid(const Setting& table, const Body& body, const Grid& grid) {
  const Bounds box{grid.origin, {grid.far_face(0), grid.far_face(1), grid.far_face(2)}};
  const auto meets = [&](const Bounds& bounds) {
    bool overlaps = true;
    for (int a = 0; a < 3; ++a)
      overlaps = overlaps && bounds.low[a] < box.high[a] && bounds.high[a] > box.low[a];
    return overlaps;
  };
  const bool inside = std::ranges::any_of(body.mesh.facets, [&](const Facet& facet) {
    Bounds bounds;
    for (const Point& corner : facet.corners) bounds.add(corner);
    return meets(bounds);
  });
  double size = 0, reach = 0;
  for (int a = 0; a < 3; ++a) {
    size = std::max(size, (body.bounds.high[a] - body.bounds.low[a]) / grid.spacing[a]);
    reach = std::max({reach, (body.bounds.high[a] - box.low[a]) / grid.spacing[a],
                      (box.low[a] - body.bounds.low[a]) / grid.spacing[a]});
  }
  const char* problem = nullptr;
  if (size < 1) {
    problem = "it is smaller than a cell";
  } else if (!inside) {
    problem = "its surface lies outside the grid";
  } else if (reach > Surface::max_cells) {
    problem = "it reaches millions of cells beyond the grid";
  } else {
    return;
  }
  throw table["file"].error(
      "body '{}' cannot be used: {}. It spans {}; the grid spans {}, in cells of {:.4g}. Check "
      "scale (0.001 turns millimetres into metres) and translate",
      body.name, problem, body.bounds.text(body.axes), box.text(body.axes), grid.spacing[0]);
}

// A vessel's mesh may be open where it reaches a face of the box, or beyond.
void require_tight(const Setting& table, const Body& body, const Grid& grid) {
  for (const Surface::Hole& hole : body.surface.holes()) {
    bool is_inside = true;
    for (int a = 0; a < 3; ++a) {
      is_inside = is_inside && hole.centre[a] >= grid.centre(a, -1e-3) &&
                  hole.centre[a] <= grid.centre(a, grid.cells[a] - 1 + 1e-3);
    }
    if (!is_inside) continue;
    throw table["file"].error(
        "vessel '{}' leaks: it has {} open edges around ({}), inside the box. Close the hole, "
        "or if it is an inlet or an outlet, let a face of the box cut the vessel there",
        body.name, hole.edges, body.axes.text(hole.centre));
  }
}

// Part names go into a table's header.
void name_parts(Stl& mesh) {
  if (mesh.solids.size() > Body::max_parts) {
    for (Facet& facet : mesh.facets) facet.solid = 0;
    mesh.solids.clear();
  }
  if (mesh.solids.empty()) mesh.solids.emplace_back();
  for (std::size_t i = 0; i < mesh.solids.size(); ++i) {
    std::string& name = mesh.solids[i];
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, ' ');
    if (name.empty() && mesh.solids.size() > 1) name = fmt::format("solid{}", i);
  }
}

}  // namespace

void Bounds::add(const Point& point) {
  for (int a = 0; a < 3; ++a)
    low[a] = std::min(low[a], point[a]), high[a] = std::max(high[a], point[a]);
}

std::string Bounds::text(Axes axes) const {
  return fmt::format("({}) to ({})", axes.text(low), axes.text(high));
}

void swap_axes(std::array<Point, 3>& corners, Axes axes) {
  if (axes.are_swapped()) corners = {axes(corners[0]), axes(corners[2]), axes(corners[1])};
}

Point Body::normal(int facet) const {
  using namespace vectors;
  const auto& [a, b, c] = mesh.facets[facet].corners;
  return unit(cross(minus(b, a), minus(c, a)));
}

double shadow_cells(const Facet& facet, const Grid& grid) {
  const auto edge = [&](int corner, int a) {
    return (facet.corners[corner][a] - facet.corners[0][a]) / grid.spacing[a];
  };
  const auto span = [&](int a) {
    const auto [low, high] = std::minmax({0.0, edge(1, a), edge(2, a)});
    return std::min<double>(high - low, grid.cells[a]);
  };
  double cells = 0;
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3;
    cells += std::min(std::abs(edge(1, a) * edge(2, b) - edge(1, b) * edge(2, a)) / 2,
                      span(a) * span(b));
  }
  return cells;
}

Point Body::surface_velocity(const Point& at) const {
  const Point r{at[0] - centre[0], at[1] - centre[1], at[2] - centre[2]}, &w = angular_velocity;
  return {w[1] * r[2] - w[2] * r[1], w[2] * r[0] - w[0] * r[2], w[0] * r[1] - w[1] * r[0]};
}

std::vector<Body> read_bodies(const Setting& list, const Grid& grid, WordList own_keys) {
  own_keys.insert(own_keys.begin(),
                  {"name", "file", "scale", "rotate_degrees", "translate", "temperature",
                   "heat_flux", "conductivity", "capacity", "power"});
  std::vector<Body> bodies;
  int parts = 0;
  for (const Setting& table : list.items()) {
    table.allow(own_keys);
    Body body{.name = table["name"].label(), .axes = grid.axes, .first_part = parts};
    if (std::ranges::count(bodies, body.name, &Body::name) > 0) {
      throw table["name"].error("another body is called '{}' too; rename one", body.name);
    }
    body.mesh = read_stl(table["file"].input_file());
    name_parts(body.mesh);
    place_mesh(table, body);
    require_in_grid(table, body, grid);
    body.welded = weld(body.mesh);
    try {
      body.surface = Surface(body.welded, grid);
    } catch (const Error& error) {
      if (error.code() != Exit::bad_input) throw;
      throw table["file"].error("{}", error.what());
    }
    body.is_vessel = table["fluid"].choice({"outside", "inside"}, 0) == 1;
    if (body.is_vessel && std::ranges::any_of(bodies, &Body::is_vessel))
      throw table["fluid"].error("only one body can hold the fluid; put all vessels into one file");
    if (body.is_vessel) require_tight(table, body, grid);
    body.angular_velocity = table["angular_velocity"].vector(Point{});
    for (double& rate : body.angular_velocity) rate *= grid.axes.handedness();
    if (const Setting area = table["reference_area"]) body.reference_area = area.positive();
    if (const Setting length = table["reference_length"]) {
      if (!body.reference_area)
        throw length.error("moment coefficients need reference_area as well; give that too");
      body.reference_length = length.positive();
    }
    parts += body.parts();
    bodies.push_back(std::move(body));
  }
  return bodies;
}

Facts body_facts(const std::vector<Body>& bodies) {
  Facts facts;
  for (const Body& body : bodies) {
    facts.push_back(
        {body.is_vessel ? "vessel" : "body",
         fmt::format("{}: {} triangles, from {}", body.name,
                     format_count(std::ssize(body.mesh.facets)), body.bounds.text(body.axes))});
  }
  return facts;
}

WordList mesh_warnings(const std::vector<Body>& bodies) {
  WordList warnings;
  for (const Body& body : bodies) {
    const std::vector<Surface::Hole>& holes = body.surface.holes();
    if (body.is_vessel && has_buried_shell(body.surface)) {
      warnings.push_back(
          fmt::format("vessel '{}' has a closed shell wholly inside it, which counts as fluid. If "
                      "that is an obstacle, "
                      "give it a file and a [[body]] of its own",
                      body.name));
    }
    if (holes.empty() || body.is_vessel) continue;
    std::vector<std::string> places;
    for (const Surface::Hole& hole :
         std::span(holes).first(std::min<std::size_t>(holes.size(), 3))) {
      places.push_back(fmt::format("{} around ({})", hole.edges, body.axes.text(hole.centre, 4)));
    }
    warnings.push_back(fmt::format(
        "body '{}' is not watertight: it has {} open edges, {}{}. Its holes are capped to "
        "fill it; a flat sheet stays a sheet",
        body.name, body.surface.open_edges(), fmt::join(places, ", "),
        holes.size() > places.size() ? " and more" : ""));
  }
  return warnings;
}

}  // namespace spillway
