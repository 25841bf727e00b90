// Puts a field that has a grid of its own on the run's.
#pragma once

#include "io/input/field_file.hpp"

namespace spillway {

// Each cell gets the mean of the file's cells over a box around its centre, as wide as the larger
// of the two spacings. So a coarser file is interpolated linearly, a finer one is averaged, and no
// value leaves the file's range. The mean may be that of the values' inverses.
std::unique_ptr<ArraySource> resample(FieldFile file, const Grid& own, const Grid& grid,
                                      bool averages_inverse);

}  // namespace spillway
