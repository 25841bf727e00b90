#pragma once

#include "io/base/grid.hpp"
#include "io/deck/deck.hpp"

namespace spillway {

// The [grid] table.
Grid read_grid(const Setting& table);

}  // namespace spillway
