#include "sim/physics/wave/position_table.hpp"

namespace spillway::wave {

PositionTable::PositionTable(const Setting& file, Extent cells, const Point& usual)
    : table_(file.input_file(), {"x", "y", "z"}, max_rows), positions_(table_.rows(), usual) {
  std::array<std::optional<std::size_t>, 3> columns;
  if (!table_.has_names()) {
    if (table_.columns().size() != columns.size()) {
      throw bad_input("{}: has {} columns; give three, or name x, y and z in a row above",
                      table_.place(0), table_.columns().size());
    }
    std::ranges::copy(table_.columns(), columns.begin());
    columns = file.axes()(columns);
  }
  for (int axis = 0; axis < 3 && table_.has_names(); ++axis) {
    columns.at(axis) = table_.column(std::string(1, file.axes().name(axis)));
    if (!columns.at(axis) && cells[axis] > 1) {
      throw file.error("{} has no column called {}; name x, y and z in the row above the numbers",
                       file.input_file().string(), file.axes().name(axis));
    }
  }
  for (std::size_t row = 0; row < table_.rows(); ++row) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const auto column = columns.at(axis))
        positions_[row].at(axis) = table_.number(row, *column);
    }
  }
  if (const auto& doubt = table_.doubt()) file.warn("{}", *doubt);
}

std::vector<Point> in_users_axes(std::span<const Point> points, Axes axes) {
  std::vector<Point> swapped(points.size());
  std::ranges::transform(points, swapped.begin(), axes);
  return swapped;
}

}  // namespace spillway::wave
