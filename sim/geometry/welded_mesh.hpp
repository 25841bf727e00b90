// A mesh whose triangles share numbered points, with each triangle once.
#pragma once

#include "io/input/stl.hpp"

namespace spillway {

struct WeldedMesh {
  struct Triangle {
    std::array<int, 3> corners;
    bool is_two_sided = false;  // The file has it in both windings.

    [[nodiscard]] bool is_degenerate() const {
      return corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0];
    }
  };

  std::vector<Point> points;        // In lexicographic order.
  std::vector<Triangle> triangles;  // One for each facet.
  std::vector<int> file_order;      // The triangle of each facet in the file, repeats included.
};

// Numbers equal points alike. Of the facets that have the same corners, only the first stays in
// `mesh`.
WeldedMesh weld(Stl& mesh);

}  // namespace spillway
