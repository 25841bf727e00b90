// The grid of a field's file, where that is not the run's.
#pragma once

#include "io/base/grid.hpp"
#include "io/deck/deck.hpp"

namespace spillway {

// From the `spacing` and `origin` of the deck's { file, ... }, and the shape that the file states.
// Refuses one that does not cover `grid`. Along an axis of one sample, it covers everything.
Grid read_own_grid(const Setting& table, const Grid& swept, bool holds_vectors,
                   bool shares_first_sample);

}  // namespace spillway
