#include "sim/physics/common/grid_table.hpp"

#include "io/input/array_layout.hpp"

namespace spillway {

Grid read_grid(const Setting& table) {
  table.allow({"cells", "size", "spacing", "origin", "sweep_axis"});
  Grid grid{.cells = read_extent(table["cells"], table.axes()),
            .origin = table["origin"].vector(Point{}),
            .axes = table.axes()};
  if (static_cast<bool>(table["size"]) == static_cast<bool>(table["spacing"])) {
    throw table.error("give either size or spacing");
  }
  grid.spacing = table[table["size"] ? "size" : "spacing"].lengths();
  for (int axis = 0; axis < 3 && table["size"]; ++axis) grid.spacing.at(axis) /= grid.cells[axis];
  return grid;
}

Box read_region(const Setting& setting, const Problem& problem) {
  Box box = problem.shown_box();
  if (!setting) return box;
  const auto corners = setting.items(2, "two corners, [[x, y, z], [x, y, z]]");
  const Grid& grid = problem.grid;
  for (int a = 0; a < 3; ++a) {
    const auto index = [&](int corner) {
      return (corners[corner].vector()[a] - grid.centre(a, 0)) / grid.spacing[a];
    };
    const auto [low, high] = std::minmax({index(0), index(1)});
    const double first = box.low[a], last = box.high[a] - 1, slack = 1e-6;
    if (high < first - 0.5 - slack || low > last + 0.5 + slack) {
      throw setting.error("lies outside the grid, where {} runs from {:.9g} to {:.9g}",
                          grid.axes.name(a), grid.centre(a, first - 0.5),
                          grid.centre(a, last + 0.5));
    }
    double from = std::ceil(low - slack), to = std::floor(high + slack);
    if (from > to) from = to = std::floor((low + high) / 2 + 0.5 + slack);
    box.low[a] = static_cast<int>(std::clamp(from, first, last));
    box.high[a] = static_cast<int>(std::clamp(to, first, last)) + 1;
  }
  return box;
}

}  // namespace spillway
