// Finds the facets that lie inside their own body, as where two shells overlap or touch.
#pragma once

#include <functional>

#include "sim/geometry/surface.hpp"

namespace spillway {

// For each facet, whether there is solid on both sides of its centre.
std::vector<bool> buried_facets(const Surface& surface);

// Tells whether a point is inside any shell. It is empty for a surface of one shell, in which
// nothing is buried. The surface must outlast it.
using InsideTest = std::function<bool(const Surface::Vertex&)>;
InsideTest inside_test(const Surface& surface);

// Whether some closed shell lies wholly inside the others.
bool has_buried_shell(const Surface& surface);

}  // namespace spillway
