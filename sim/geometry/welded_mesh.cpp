#include "sim/geometry/welded_mesh.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace spillway {
namespace {

WeldedMesh number_points(const Stl& mesh) {
  std::vector<std::pair<Point, int>> corners;
  corners.reserve(3 * mesh.facets.size());
  for (const Facet& facet : mesh.facets) {
    for (const Point& corner : facet.corners) corners.emplace_back(corner, corners.size());
  }
  std::ranges::sort(corners, [](const auto& left, const auto& right) {
    const Point &a = left.first, &b = right.first;
    if (a[0] != b[0]) return a[0] < b[0];
    return a[1] != b[1] ? a[1] < b[1] : a[2] < b[2];
  });
  WeldedMesh welded;
  welded.triangles.resize(mesh.facets.size());
  for (const auto& [point, corner] : corners) {
    if (welded.points.empty() || welded.points.back() != point) welded.points.push_back(point);
    welded.triangles[corner / 3].corners[corner % 3] = static_cast<int>(welded.points.size()) - 1;
  }
  return welded;
}

// Returns the first triangle that has the corners of each, and marks those that are repeated in
// reverse.
std::vector<int> find_originals(std::vector<WeldedMesh::Triangle>& triangles) {
  struct Entry {
    std::array<int, 3> corners;  // In rising order.
    int triangle;
    bool is_reversed;
  };
  std::vector<Entry> entries;
  entries.reserve(triangles.size());
  for (int i = 0; i < std::ssize(triangles); ++i) {
    if (triangles[i].is_degenerate()) continue;
    std::array<int, 3> corners = triangles[i].corners;
    std::ranges::rotate(corners, std::ranges::min_element(corners));
    const auto [low, high] = std::minmax(corners[1], corners[2]);
    entries.push_back({{corners[0], low, high}, i, corners[1] > corners[2]});
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.corners[0], entry.corners[1], entry.corners[2], entry.triangle);
  });
  std::vector<int> originals(triangles.size());
  std::iota(originals.begin(), originals.end(), 0);
  const Entry* first = nullptr;
  for (const Entry& entry : entries) {
    if (first == nullptr || first->corners != entry.corners) first = &entry;
    originals[entry.triangle] = first->triangle;
    if (entry.is_reversed != first->is_reversed) triangles[first->triangle].is_two_sided = true;
  }
  return originals;
}

}  // namespace

WeldedMesh weld(Stl& mesh) {
  WeldedMesh welded = number_points(mesh);
  std::vector<int>& order = welded.file_order = find_originals(welded.triangles);
  int kept = 0;
  for (int i = 0; i < std::ssize(order); ++i) {
    const bool is_repeat = order[i] != i;
    order[i] = is_repeat ? order[order[i]] : kept;
    if (is_repeat) continue;
    mesh.facets[kept] = mesh.facets[i];
    welded.triangles[kept++] = welded.triangles[i];
  }
  mesh.facets.resize(kept);
  welded.triangles.resize(kept);
  return welded;
}

}  // namespace spillway
