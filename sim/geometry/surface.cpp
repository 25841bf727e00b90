#include "sim/geometry/surface.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/geometry/clusters.hpp"

namespace spillway {
namespace {

using Vertex = Surface::Vertex;
using RimEdge = Shells::RimEdge;

// Vertices snap to 1/16384 of a cell, and then move by less than that in an odd direction. So a
// face that was drawn through cell centres passes to one side of them all. It has the user's axes.
constexpr Vertex nudge{-1013, -331, -97};

Vertex to_lattice(const Point& point, const Grid& grid) {
  Vertex vertex{};
  for (int a = 0; a < 3; ++a) {
    const double cells = (point[a] - grid.centre(a, 0)) / grid.spacing[a];
    vertex[a] =
        std::llround(cells * static_cast<double>(Surface::cell) / Surface::snap) * Surface::snap +
        nudge[grid.axes(a)];
  }
  return vertex;
}

// Groups open edges whose ends lie in the same or in neighbouring cells. The two sides of a crack
// so get one cap, which cancels itself, and the patches on either side become one shell.
Clusters group_holes(const std::vector<RimEdge>& open, const std::vector<Vertex>& vertices) {
  Clusters holes(std::ssize(open));
  std::map<Vertex, Index> edge_in_cell;
  for (Index i = 0; i < std::ssize(open); ++i) {
    for (const int end : open[i].points) {
      const Vertex& v = vertices[end];
      holes.join(
          i,
          edge_in_cell
              .emplace(Vertex{v[0] / Surface::cell, v[1] / Surface::cell, v[2] / Surface::cell}, i)
              .first->second);
    }
  }
  for (const auto& [at, edge] : edge_in_cell) {
    for (int n = 0; n < 13; ++n) {
      const auto other =
          edge_in_cell.find({at[0] + n % 3 - 1, at[1] + n / 3 % 3 - 1, at[2] + n / 9 - 1});
      if (other != edge_in_cell.end()) holes.join(edge, other->second);
    }
  }
  return holes;
}

Point centre_of(const std::vector<RimEdge>& edges, const std::vector<Point>& points) {
  Point centre{};
  for (double count = 0; const RimEdge& edge : edges) {
    ++count;
    for (int a = 0; a < 3; ++a) {
      const double middle = std::midpoint(points[edge.points[0]][a], points[edge.points[1]][a]);
      centre[a] += (middle - centre[a]) / count;
    }
  }
  return centre;
}

}  // namespace

double Surface::Triangle::normal(int axis) const {
  const auto side = [&](int corner, int turn) -> __int128 {
    return corners[corner][(axis + turn) % 3] - corners[0][(axis + turn) % 3];
  };
  return static_cast<double>(side(1, 1) * side(2, 2) - side(1, 2) * side(2, 1));
}

Surface::Surface(const WeldedMesh& mesh, const Grid& grid) {
  std::vector<Vertex> vertices;
  vertices.reserve(mesh.points.size());
  for (const Point& point : mesh.points) vertices.push_back(to_lattice(point, grid));

  Shells shells(mesh);
  Clusters groups = group_holes(shells.rim(), vertices);
  std::map<Index, std::vector<RimEdge>> rims;
  for (Index i = 0; i < groups.size(); ++i) rims[groups.find(i).root].push_back(shells.rim()[i]);
  // A rim with no open edge lies on other facets, which close it.
  std::erase_if(
      rims, [](const auto& rim) { return std::ranges::none_of(rim.second, &RimEdge::is_open); });
  std::map<Index, int> caps;
  for (const auto& [root, edges] : rims) caps[root] = shells.add_cap(edges);
  if (!caps.empty()) shells.find();

  triangles_.reserve(mesh.triangles.size() + shells.rim().size());
  for (int facet = 0; facet < std::ssize(mesh.triangles); ++facet) {
    const auto [a, b, c] = mesh.triangles[facet].corners;
    triangles_.push_back({{vertices[a], vertices[b], vertices[c]},
                          shells.label(facet),
                          facet,
                          static_cast<std::int8_t>(shells.orientation(facet))});
  }
  // A fan from the hole's centre to each edge closes the shell, whichever way its facets face.
  for (const auto& [root, edges] : rims) {
    Hole hole{std::ranges::count_if(edges, &RimEdge::is_open), centre_of(edges, mesh.points)};
    const Vertex apex = to_lattice(hole.centre, grid);
    for (const RimEdge& edge : edges) {
      triangles_.push_back({.corners = {vertices[edge.points[0]], vertices[edge.points[1]], apex},
                            .shells = shells.cap_label(caps[root]),
                            .facet = edge.facet,
                            .is_cap = true});
    }
    for (int a = 0; a < 3; ++a) {
      if (std::abs(hole.centre[a]) < 1e-9 * grid.spacing[a]) hole.centre[a] = 0;  // Only rounding.
    }
    holes_.push_back(hole);
  }
  std::ranges::stable_sort(holes_, std::greater(), &Hole::edges);
}

Index Surface::open_edges() const {
  Index total = 0;
  for (const Hole& hole : holes_) total += hole.edges;
  return total;
}

std::optional<double> crossing(const Surface::Triangle& triangle, const Vertex& point,
                               const Cell& direction) {
  // Shears space so that the line becomes an axis, and looks along it.
  const int along = direction[0] != 0 ? 0 : (direction[1] != 0 ? 1 : 2);
  const int first = (along + 1) % 3, second = (along + 2) % 3;
  std::array<Index, 3> u{}, v{}, depth{};
  for (int k = 0; k < 3; ++k) {
    const auto from_point = [&](int a) { return triangle.corners[k][a] - point[a]; };
    depth[k] = from_point(along) * direction[along];
    u[k] = from_point(first) - depth[k] * direction[first];
    v[k] = from_point(second) - depth[k] * direction[second];
  }
  std::array<__int128, 3> weights{};
  bool turns_left = false;
  for (int k = 0; k < 3; ++k) {
    const int a = (k + 1) % 3, b = (k + 2) % 3;
    weights[k] = static_cast<__int128>(u[a]) * v[b] - static_cast<__int128>(v[a]) * u[b];
    // On the edge itself, the line moves by (e, e^2) for a vanishing e.
    const __int128 side = weights[k] != 0 ? weights[k] : (v[a] != v[b] ? v[a] - v[b] : u[b] - u[a]);
    if (side == 0 || (k > 0 && (side > 0) != turns_left)) return {};
    turns_left = side > 0;
  }
  double sum = 0;
  for (int k = 0; k < 3; ++k)
    sum += static_cast<double>(weights[k]) * static_cast<double>(depth[k]);
  return sum / static_cast<double>(weights[0] + weights[1] + weights[2]) / Surface::cell;
}

}  // namespace spillway
