#include "sim/geometry/surface.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/geometry/clusters.hpp"

namespace spillway {
namespace {

using Vertex = Surface::Vertex;
using Edge = std::array<int, 2>;

// Vertices snap to 1/16384 of a cell, and then move by less than that in an odd direction. So a
// face that was drawn through cell centres passes to one side of them all.
constexpr Index snap = Surface::cell >> 14;
constexpr Vertex nudge{-1013, -331, -97};

Vertex to_lattice(const Point& point, const Grid& grid) {
  Vertex vertex{};
  for (int a = 0; a < 3; ++a) {
    const double cells = (point[a] - grid.centre(a, 0)) / grid.spacing[a];
    vertex[a] = std::llround(cells * static_cast<double>(Surface::cell) / snap) * snap + nudge[a];
  }
  return vertex;
}

// Numbers the facets' corners, equal points alike.
std::vector<int> weld(const Stl& mesh, std::vector<Point>& points) {
  std::vector<std::pair<Point, int>> corners;
  corners.reserve(3 * mesh.facets.size());
  for (const Facet& facet : mesh.facets) {
    for (const Point& corner : facet.corners) corners.emplace_back(corner, corners.size());
  }
  std::ranges::sort(corners);
  std::vector<int> numbers(corners.size());
  for (const auto& [point, corner] : corners) {
    if (points.empty() || points.back() != point) points.push_back(point);
    numbers[corner] = static_cast<int>(points.size()) - 1;
  }
  return numbers;
}

// Joins the facets that share an edge, and returns the edges that an odd number of them share, each
// with one of its facets.
std::vector<std::pair<Edge, int>> join_facets(const std::vector<int>& corners, Clusters& shells) {
  std::vector<std::pair<Edge, int>> edges, open;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto [a, b] = std::minmax(corners[i], corners[i % 3 == 2 ? i - 2 : i + 1]);
    if (a != b) edges.push_back({{a, b}, static_cast<int>(i / 3)});
  }
  std::ranges::sort(edges);
  for (auto first = edges.begin(), last = first; first != edges.end(); first = last) {
    for (; last != edges.end() && last->first == first->first; ++last)
      shells.join(first->second, last->second);
    if ((last - first) % 2 == 1) open.push_back(*first);
  }
  return open;
}

// Groups open edges whose ends lie in the same or in neighbouring cells. The two sides of a crack
// so get one cap, which cancels itself, and the patches on either side become one shell.
Clusters group_holes(const std::vector<std::pair<Edge, int>>& open,
                     const std::vector<Vertex>& vertices) {
  Clusters holes(std::ssize(open));
  std::map<Vertex, Index> edge_in_cell;
  for (Index i = 0; i < std::ssize(open); ++i) {
    for (const int end : open[i].first) {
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

}  // namespace

Surface::Surface(const Stl& mesh, const Grid& grid) {
  std::vector<Point> points;
  const std::vector<int> corners = weld(mesh, points);
  std::vector<Vertex> vertices;
  vertices.reserve(points.size());
  for (const Point& point : points) vertices.push_back(to_lattice(point, grid));
  Clusters shells(std::ssize(mesh.facets));
  const auto open = join_facets(corners, shells);

  Clusters groups = group_holes(open, vertices);
  std::map<Index, Hole> holes;
  for (Index i = 0; i < std::ssize(open); ++i) {
    const Index root = groups.find(i).root;
    shells.join(open[i].second, open[root].second);
    Hole& hole = holes[root];
    ++hole.edges;
    for (int a = 0; a < 3; ++a) {
      const double middle = std::midpoint(points[open[i].first[0]][a], points[open[i].first[1]][a]);
      hole.centre[a] += (middle - hole.centre[a]) / static_cast<double>(hole.edges);
    }
  }

  const auto shell_of = [&](int facet) { return static_cast<int>(shells.find(facet).root); };
  for (int facet = 0; facet < std::ssize(mesh.facets); ++facet) {
    const int* at = &corners[Index{3} * facet];
    triangles_.push_back(
        {{vertices[at[0]], vertices[at[1]], vertices[at[2]]}, shell_of(facet), facet});
  }
  // A fan from the hole's centre to each open edge closes the shell, whichever way its facets face.
  for (Index i = 0; i < std::ssize(open); ++i) {
    const auto [a, b] = open[i].first;
    const Vertex apex = to_lattice(holes[groups.find(i).root].centre, grid);
    triangles_.push_back(
        {{vertices[a], vertices[b], apex}, shell_of(open[i].second), open[i].second, true});
  }
  for (auto& [root, hole] : holes) {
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

std::optional<double> crossing(const Surface::Triangle& triangle, const Cell& point,
                               const Cell& direction) {
  // Shears space so that the line becomes an axis, and looks along it.
  const int along = direction[0] != 0 ? 0 : (direction[1] != 0 ? 1 : 2);
  const int first = (along + 1) % 3, second = (along + 2) % 3;
  std::array<Index, 3> u{}, v{}, depth{};
  for (int k = 0; k < 3; ++k) {
    const auto from_point = [&](int a) {
      return triangle.corners[k][a] - point[a] * Surface::cell;
    };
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
