// Reads part of an array in file order, a line at a time, so that its size does not matter.
#pragma once

#include <functional>

#include "io/array_layout.hpp"

namespace spillway {

using Cell = std::array<int, 3>;

// Cells from `low` up to but not including `high`.
struct Box {
  Cell low{}, high{};

  static Box whole(Extent n) { return {{0, 0, 0}, {n.x, n.y, n.z}}; }
  [[nodiscard]] Extent extent() const {
    return {high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  }
};

// Values of consecutive cells along `axis`, from `start` on. Return false to stop reading.
using LineVisitor = std::function<bool(Cell start, int axis, std::span<const double> values)>;

void read_lines(const ArrayLayout& layout, const Box& box, const LineVisitor& visit);

}  // namespace spillway
