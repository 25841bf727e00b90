#pragma once

#include "io/base/grid.hpp"
#include "io/deck/deck.hpp"
#include "sim/model/problem.hpp"

namespace spillway {

// The [grid] table.
Grid read_grid(const Setting& table);

// The cells whose centres lie between two corners; along an axis with none, the nearest one.
Box read_region(const Setting& setting, const Problem& problem);

}  // namespace spillway
