// Turns bodies into solid cells and cut links, one plane at a time. Planes do not depend on each
// other, so any thread or rank gets the same answer for one.
#pragma once

#include <functional>

#include "sim/geometry/bit_planes.hpp"
#include "sim/geometry/body.hpp"
#include "sim/geometry/burial.hpp"

namespace spillway {

// The nearest point at which a link from a cell meets a surface.
struct Cut {
  int x, y, link;
  float distance;  // In link lengths.
  int body, facet;
};

// Cells [begin, end) of a row, which lie in one body.
struct SolidRun {
  int y, begin, end, body;
};

class Voxeliser {
 public:
  // For the planes `wanted`, which may wrap round the grid.
  Voxeliser(std::span<const Body> bodies, Extent cells, PlaneRange wanted);

  // Visits the cells of a plane whose centres are inside a body, or outside a vessel. The runs of
  // different bodies may overlap.
  void for_solid_runs(int z, const std::function<void(const SolidRun&)>& visit) const;

  // Sets the other cells of the plane.
  void fill(int z, BitPlanes& wet) const;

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
  int vessel_ = -1;
  InsideTest is_in_vessel_;                    // Only if it has several shells.
  std::vector<std::vector<Nearby>> by_plane_;  // The triangles within a cell of each plane.
};

}  // namespace spillway
