// Finds the facets that lie inside their own body, as where two shells overlap or touch.
#pragma once

#include "sim/geometry/surface.hpp"

namespace spillway {

// For each facet, whether there is solid on both sides of its centre.
std::vector<bool> buried_facets(const Surface& surface);

}  // namespace spillway
