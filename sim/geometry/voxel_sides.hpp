// The size of a scan's voxels, from the deck and from the image's own header.
#pragma once

#include "io/input/image.hpp"

namespace spillway {

// Three lengths in `voxel_size` overrule the header. One length takes its proportions from the
// header, and draws a warning if they are not those of a cube or if the header has another size.
Point read_voxel_sides(const Setting& voxel_size, const Image& image);

}  // namespace spillway
