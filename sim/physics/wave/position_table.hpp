// A table of x, y and z, as receivers and shots have.
#pragma once

#include "io/base/grid.hpp"
#include "io/deck/deck.hpp"
#include "io/input/number_table.hpp"

namespace spillway::wave {

class PositionTable {
 public:
  static constexpr Index max_rows = 1'000'000;

  // An axis along which the model has one sample needs no column, and then has the value in
  // `usual`.
  PositionTable(const Setting& file, Extent cells, const Point& usual);

  // In the engine's axes.
  [[nodiscard]] const std::vector<Point>& positions() const { return positions_; }
  // "receivers.csv:12"
  [[nodiscard]] std::string place(std::size_t row) const { return table_.place(row); }

 private:
  NumberTable table_;
  std::vector<Point> positions_;
};

std::vector<Point> in_users_axes(std::span<const Point> points, Axes axes);

}  // namespace spillway::wave
