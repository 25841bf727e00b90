#include "sim/physics/lbm/wall_patches.hpp"

#include "sim/geometry/vectors.hpp"

namespace spillway::lbm {
namespace {

// In cells. This takes in the cells whose links pass an edge, and few others.
constexpr double edge_reach = 1.2;

Point link_vector(int link) {
  const Cell step = step_of(link);
  return {1.0 * step[0], 1.0 * step[1], 1.0 * step[2]};
}

// The line along which walls that differ by more than 45 degrees meet, if any do; zero if they
// meet in a corner. This finds the junctions of bodies and faces, and rods a few cells thick.
std::optional<Point> junction_of(const std::vector<Point>& normals) {
  using namespace vectors;
  Point line{};
  for (const Point& first : normals) {
    for (const Point& second : normals) {
      if (length(cross(first, second)) > length(line)) line = cross(first, second);
    }
  }
  if (length(line) < std::sqrt(0.5)) return {};
  line = unit(line);
  const auto blocks = [&](const Point& normal) { return std::abs(dot(normal, line)) > 0.5; };
  return std::ranges::any_of(normals, blocks) ? Point{} : line;
}

}  // namespace

WallPatches::WallPatches(const Grid& grid, const LinkWalls& walls, const ModelledWalls& modelled)
    : walls_(walls),
      bodies_(&walls.obstacles().bodies()),
      modelled_(&modelled),
      edges_(grid, edge_reach) {
  for (std::size_t i = 0; i < bodies_->size(); ++i) {
    if (modelled.has_body(i)) edges_.add((*bodies_)[i].welded);
  }
}

std::optional<std::vector<Point>> WallPatches::normals_met(const Cell& home, int link,
                                                           const Wall& wall) const {
  using namespace vectors;
  std::vector<Point> normals;
  if (wall.is_body()) {
    if (!modelled_->has_body(wall.body)) return {};
    if (wall.facet < 0) return normals;
    const Point normal = (*bodies_)[wall.body].normal(wall.facet);
    normals.push_back(dot(normal, link_vector(link)) > 0 ? minus({}, normal) : normal);
    return normals;
  }
  const Cell step = step_of(link);
  for (int axis = 0; axis < 3; ++axis) {
    if (!walls_.meets_closed_face(home, axis, step[axis])) continue;
    const int face = face_towards(axis, step[axis]);
    if (!modelled_->has_face(axis, face % 2) || walls_.patches().at(face, home).lets_through())
      return {};
    normals.emplace_back()[axis] = -step[axis];
  }
  return normals;
}

WallPatch WallPatches::at(const Cell& home, const CellWalls& walls,
                          const std::array<Point, links>& velocities) const {
  using namespace vectors;
  std::vector<Point> normals;
  Point normal{}, velocity{};
  double height = 0, total = 0;
  for (int link = 0; link < links; ++link) {
    const std::optional<Wall>& wall = walls.at(link);
    if (!wall) continue;
    const std::optional<std::vector<Point>> met = normals_met(home, link, *wall);
    if (!met) return {};
    // A link counts by the area of wall that it stands for.
    for (const Point& facing : *met) {
      const double descent = -dot(facing, link_vector(link)), weight = link_weight(link) * descent;
      normals.push_back(facing);
      normal = plus(normal, weight, facing);
      velocity = plus(velocity, weight, velocities.at(link));
      height += weight * descent * wall->distance;
      total += weight;
    }
  }
  // In a gap of one cell the normals cancel, and there is no outer flow.
  if (length(normal) <= 0.3 * total) return {};

  std::optional<Point> edge = junction_of(normals);
  if (!edge) edge = edges_.direction_near(home);
  WallPatch patch{.height = static_cast<float>(std::max(height / total, 1e-3)),
                  .is_near_edge = edge.has_value()};
  normal = unit(normal);
  const Point along = edge.value_or(Point{});
  for (int a = 0; a < 3; ++a) {
    patch.normal[a] = static_cast<float>(normal[a]);
    patch.velocity[a] = static_cast<float>(velocity[a] / total);
    // An edge that runs into the wall, as a post's does into a floor, gives no slip through it.
    patch.edge[a] = static_cast<float>(along[a] - dot(along, normal) * normal[a]);
  }
  return patch;
}

}  // namespace spillway::lbm
