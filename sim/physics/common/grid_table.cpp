#include "sim/physics/common/grid_table.hpp"

#include "io/input/array_layout.hpp"

namespace spillway {
namespace {

// One number for all axes, or three.
Point read_lengths(const Setting& setting) {
  if (!setting.is_list()) return {setting.positive(), setting.positive(), setting.positive()};
  const auto items = setting.items(3, "one number or three, [x, y, z]");
  return {items[0].positive(), items[1].positive(), items[2].positive()};
}

}  // namespace

Grid read_grid(const Setting& table) {
  table.allow({"cells", "size", "spacing", "origin"});
  Grid grid{.cells = read_extent(table["cells"]), .origin = table["origin"].vector(Point{})};
  if (static_cast<bool>(table["size"]) == static_cast<bool>(table["spacing"])) {
    throw table.error("give either size or spacing");
  }
  grid.spacing = read_lengths(table["size"] ? table["size"] : table["spacing"]);
  for (int axis = 0; axis < 3 && table["size"]; ++axis) grid.spacing.at(axis) /= grid.cells[axis];
  return grid;
}

}  // namespace spillway
