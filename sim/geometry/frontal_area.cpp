#include "sim/geometry/frontal_area.hpp"

#include <algorithm>
#include <cmath>

namespace spillway {

double blocked_share(const Body& body, const Grid& grid, int axis) {
  const int across = (axis + 1) % 3, up = (axis + 2) % 3;
  // The first cell whose centre is at or beyond a place.
  const auto first_cell = [&](int a, double place) {
    const double cell = std::ceil((place - grid.centre(a, 0)) / grid.spacing[a]);
    return static_cast<Index>(std::clamp<double>(cell, 0, grid.cells[a]));
  };
  const Index width = grid.cells[across];
  std::vector<bool> is_hidden(width * grid.cells[up]);
  for (const Facet& facet : body.mesh.facets) {
    auto corners = facet.corners;
    std::ranges::sort(corners, {}, [&](const Point& corner) { return corner[up]; });
    const Point &low = corners[0], &middle = corners[1], &high = corners[2];
    for (Index row = first_cell(up, low[up]); row < first_cell(up, high[up]); ++row) {
      const double level = grid.centre(up, static_cast<double>(row));
      const auto crossing = [&](const Point& from, const Point& to) {
        const double share = to[up] > from[up] ? (level - from[up]) / (to[up] - from[up]) : 0;
        return first_cell(across, std::lerp(from[across], to[across], share));
      };
      const auto [begin, end] =
          std::minmax({crossing(low, high),
                       level < middle[up] ? crossing(low, middle) : crossing(middle, high)});
      std::fill_n(is_hidden.begin() + row * width + begin, end - begin, true);
    }
  }
  return static_cast<double>(std::count(is_hidden.begin(), is_hidden.end(), true)) /
         static_cast<double>(is_hidden.size());
}

}  // namespace spillway
