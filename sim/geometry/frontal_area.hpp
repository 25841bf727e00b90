// How much of the box a body hides, seen along an axis.
#pragma once

#include "sim/geometry/body.hpp"

namespace spillway {

// The share of the grid's rows along `axis` that pass through the body's surface.
double blocked_share(const Body& body, const Grid& grid, int axis);

}  // namespace spillway
