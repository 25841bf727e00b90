// Turns bodies into solid cells and cut links, one plane at a time. Planes do not depend on each
// other, so any thread or rank gets the same answer for one.
#pragma once

#include "sim/geometry/bit_planes.hpp"
#include "sim/geometry/body.hpp"

namespace spillway {

// The nearest point at which a link from a cell meets a surface.
struct Cut {
  int x, y, link;
  float distance;  // In link lengths.
  int body, facet;
};

class Voxeliser {
 public:
  // For the planes `wanted`, which may wrap round the grid.
  Voxeliser(std::span<const Body> bodies, Extent cells, PlaneRange wanted);

  // Sets the cells of a plane whose centres are inside no body. Returns how many each body took;
  // where they overlap, the first has the cell.
  std::vector<Index> fill(int z, BitPlanes& wet) const;

  // The planes on either side must be filled too, if `wet` has them.
  // Of the plane's wet cells, in order of y, x and link. Links 2k and 2k + 1 must be opposite.
  [[nodiscard]] std::vector<Cut> cuts(int z, const BitPlanes& wet,
                                      std::span<const Cell> links) const;

 private:
  struct Nearby {
    int body;
    const Surface::Triangle* triangle;
  };

  Extent cells_;
  int bodies_;
  std::vector<std::vector<Nearby>> by_plane_;  // The triangles within a cell of each plane.
};

}  // namespace spillway
