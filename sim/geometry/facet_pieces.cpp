#include "sim/geometry/facet_pieces.hpp"

#include <algorithm>

#include "sim/geometry/vectors.hpp"

namespace spillway {
namespace {

constexpr double most_new_pieces = 16e6;
// In strides. A corner this close to a plane lies on it, and makes no sliver.
constexpr double slack = 1e-6;

// The part on one side of a plane across an axis, after Sutherland and Hodgman (1974).
std::vector<Point> clipped(const std::vector<Point>& polygon, int axis, double plane, double side) {
  std::vector<Point> part;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    const double here = side * (from[axis] - plane), there = side * (to[axis] - plane);
    if (here >= 0) part.push_back(from);
    if (here * there >= 0) continue;
    part.push_back(vectors::plus(from, here / (here - there), vectors::minus(to, from)));
    part.back()[axis] = plane;
  }
  return part;
}

}  // namespace

FacetCutter::FacetCutter(const std::vector<Body>& bodies, const Grid& grid) : grid_(grid) {
  for (;; ++stride_) {
    double facets = 0, pieces = 0;
    for (const Body& body : bodies) {
      facets += static_cast<double>(body.mesh.facets.size());
      for (const Facet& facet : body.mesh.facets) pieces += likely_pieces(facet);
    }
    likely_pieces_ = std::llround(pieces);
    if (pieces - facets <= most_new_pieces) return;
  }
}

bool FacetCutter::is_small(const Facet& facet) const {
  const auto& [a, b, c] = facet.corners;
  using namespace vectors;
  return std::max({length(minus(a, b)), length(minus(b, c)), length(minus(c, a))}) <=
         2 * stride_ * grid_.spacing[0];
}

// One more for each plane that crosses the facet, and for each line in which two such planes meet.
double FacetCutter::likely_pieces(const Facet& facet) const {
  if (is_small(facet)) return 1;
  double pieces = 1 + shadow_cells(facet, grid_) / stride_ / stride_;
  for (int a = 0; a < 3; ++a) {
    const auto [low, high] =
        std::minmax({facet.corners[0][a], facet.corners[1][a], facet.corners[2][a]});
    pieces += std::min<double>((high - low) / grid_.spacing[a], grid_.cells[a]) / stride_;
  }
  return pieces;
}

void FacetCutter::cut(const Facet& facet, const Take& take) const {
  if (is_small(facet)) return take(facet.corners);
  cut({facet.corners.begin(), facet.corners.end()}, take);
}

// Halves the polygon at the middle one of the planes that cross it, along the axis that has most.
void FacetCutter::cut(const std::vector<Point>& polygon, const Take& take) const {
  int axis = -1;
  double most = 0, plane = 0;
  for (int a = 0; a < 3; ++a) {
    const double step = stride_ * grid_.spacing[a], planes = divide_up(grid_.cells[a], stride_);
    const auto [least, greatest] =
        std::ranges::minmax(polygon, {}, [&](const Point& corner) { return corner[a]; });
    const double low = (least[a] - grid_.origin[a]) / step;
    const double high = (greatest[a] - grid_.origin[a]) / step;
    const bool is_below = low < -slack && high <= slack;
    if (is_below || (low >= planes - slack && high > planes + slack)) return take(polygon);
    const double first = std::max(std::floor(low + slack) + 1, 0.0);
    const double last = std::min(std::ceil(high - slack) - 1, planes);
    if (last - first + 1 <= most) continue;
    axis = a, most = last - first + 1;
    plane = grid_.origin[a] + std::floor((first + last) / 2) * step;
  }
  if (axis < 0) return take(polygon);
  for (const double side : {-1.0, 1.0}) {
    const std::vector<Point> part = clipped(polygon, axis, plane, side);
    // Far from the origin, rounding may leave the whole polygon on one side.
    if (part == polygon) return take(polygon);
    if (part.size() >= 3) cut(part, take);
  }
}

}  // namespace spillway
