#include "sim/geometry/voxel_sides.hpp"

#include <fmt/ranges.h>

namespace spillway {

Point read_voxel_sides(const Setting& voxel_size, const Image& image) {
  if (voxel_size.is_list()) {
    const auto sides = voxel_size.items(3, "one length, or three: [x, y, z]");
    return {sides[0].positive(), sides[1].positive(), sides[2].positive()};
  }
  const double given = voxel_size.positive();
  const VoxelSize stated = image.voxel_size();
  Point sides{given, given, given};
  if (stated.sides[0] == 0) return sides;

  // The deck gives the side along x, unless the header shows that it gives another.
  double meant = stated.sides[0];
  for (const int a : {2, 1, 0}) {
    if (stated.in_metres && is_same_length(stated.sides[a], given)) meant = stated.sides[a];
  }
  if (stated.in_metres && !is_same_length(meant, given)) {
    voxel_size.warn(
        "is {0:.6g} m, but the image's header gives a voxel spacing of {1}. The deck's size is "
        "used, and the permeability goes as its square. Correct it, or confirm it with voxel_size "
        "= [{0:.6g}, {0:.6g}, {0:.6g}]",
        given, stated.text());
  }
  for (int a = 0; a < 3; ++a) {
    if (stated.sides[a] > 0 && image.shape()[a] > 1 && !is_same_length(stated.sides[a], meant))
      sides[a] = given * stated.sides[a] / meant;
  }
  if (sides != Point{given, given, given}) {
    voxel_size.warn(
        "the image's header gives a voxel spacing of {}, so its voxels are not cubes and it is "
        "resampled. Confirm that with voxel_size = [{:.6g}], or give three other lengths",
        stated.text(), fmt::join(sides, ", "));
  }
  return sides;
}

}  // namespace spillway
