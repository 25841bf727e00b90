// A quick look at where the bodies are in the grid.
#pragma once

#include "io/base/picture.hpp"
#include "sim/geometry/body.hpp"

namespace spillway {

// The bodies on a coarse grid over the same box, seen from -y, from +z and from -x, one view above
// the other. Nearer cells are darker.
Picture preview_of(const std::vector<Body>& bodies, const Grid& grid);

}  // namespace spillway
