#include "sim/geometry/sharp_edges.hpp"

#include <algorithm>

#include "sim/geometry/vectors.hpp"

namespace spillway {

void SharpEdges::add(const WeldedMesh& mesh) {
  using namespace vectors;
  constexpr double cosine_of_20_degrees = 0.9397;
  std::vector<std::array<int, 3>> sides;  // An edge's two ends, and its triangle's third corner.
  for (const WeldedMesh::Triangle& triangle : mesh.triangles) {
    const std::array<int, 3>& c = triangle.corners;
    for (int k = 0; k < 3 && !triangle.is_degenerate(); ++k) {
      const auto [low, high] = std::minmax(c[k], c[(k + 1) % 3]);
      sides.push_back({low, high, c[(k + 2) % 3]});
    }
  }
  std::ranges::sort(sides);
  for (auto first = sides.begin(); first != sides.end();) {
    const auto last = std::find_if(first, sides.end(), [&](const std::array<int, 3>& side) {
      return side[0] != (*first)[0] || side[1] != (*first)[1];
    });
    const Point &from = mesh.points[(*first)[0]], &to = mesh.points[(*first)[1]];
    // Whichever way they are wound, triangles that continue each other give opposite normals here.
    const auto normal = [&](const std::array<int, 3>& side) {
      return unit(cross(minus(to, from), minus(mesh.points[side[2]], from)));
    };
    if (last - first != 2 || dot(normal(first[0]), normal(first[1])) > -cosine_of_20_degrees)
      mark_cells(from, to);
    first = last;
  }
}

void SharpEdges::mark_cells(const Point& from, const Point& to) {
  using namespace vectors;
  const double spacing = grid_.spacing[0];
  const Point start = plus({}, 1 / spacing, minus(from, grid_.centre(0.0, 0.0, 0.0)));
  const Point direction = unit(minus(to, from));
  const double span = length(minus(to, from)) / spacing;
  const auto mark = [&](const Cell& cell) {
    const Point offset = minus({1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]}, start);
    const double along = std::clamp(dot(offset, direction), 0.0, span);
    const Nearest edge{length(plus(offset, -along, direction)), direction};
    if (edge.distance >= reach_) return;
    Nearest& nearest = cells_.try_emplace(number_of(cell), edge).first->second;
    if (edge.distance < nearest.distance) nearest = edge;
  };
  // Each piece of the edge is at most a cell long, so the box around it is small.
  for (int piece = 0; piece < span; ++piece) {
    const Point middle = plus(start, std::min(piece + 0.5, span), direction);
    const auto range = [&](int a) {
      return PlaneRange{static_cast<int>(std::ceil(middle[a] - reach_ - 0.5)),
                        static_cast<int>(std::ceil(middle[a] + reach_ + 0.5))}
          .within({0, grid_.cells[a]});
    };
    const PlaneRange xs = range(0), ys = range(1), zs = range(2);
    for (int z = zs.begin; z < zs.end; ++z) {
      for (int y = ys.begin; y < ys.end; ++y) {
        for (int x = xs.begin; x < xs.end; ++x) mark({x, y, z});
      }
    }
  }
}

std::optional<Point> SharpEdges::direction_near(const Cell& cell) const {
  const auto found = cells_.find(number_of(cell));
  if (found == cells_.end()) return {};
  return found->second.direction;
}

}  // namespace spillway
