// Decides which column of the grid each trace of a SEG-Y model fills.
#pragma once

#include "io/base/grid.hpp"
#include "io/input/segy_survey.hpp"

namespace spillway::segy {

// `table` is the deck's { file, ... }. Refuses traces that do not fill the grid evenly, and warns
// of spacings in the headers that are not the grid's.
Columns place_traces(Reader& reader, const Setting& table, const Grid& grid);

}  // namespace spillway::segy
