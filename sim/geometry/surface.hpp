// A mesh on the grid's own integer coordinates, in which every test of a ray is exact.
#pragma once

#include <optional>
#include <span>

#include "io/grid.hpp"
#include "io/stl.hpp"

namespace spillway {

class Surface {
 public:
  // The centre of cell i is at i * cell.
  static constexpr Index cell = Index{1} << 26;
  static constexpr double max_cells = 1 << 25;  // How far from the grid a vertex may be.

  using Vertex = std::array<Index, 3>;

  struct Triangle {
    std::array<Vertex, 3> corners;
    int shell;  // Each shell is closed, and bounds a volume of its own.
    int facet;  // In the mesh. A cap has the facet at its rim.
    bool is_cap = false;
  };

  struct Hole {
    Index edges;
    Point centre;
  };

  Surface() = default;
  Surface(const Stl& mesh, const Grid& grid);

  [[nodiscard]] std::span<const Triangle> triangles() const { return triangles_; }

  // Largest first. Open edges that are within a cell of each other make one hole.
  [[nodiscard]] const std::vector<Hole>& holes() const { return holes_; }
  [[nodiscard]] Index open_edges() const;

 private:
  std::vector<Triangle> triangles_;
  std::vector<Hole> holes_;
};

// Where the line through `point` along `direction` meets a triangle, in lengths of `direction`
// cells. The components of `direction` are -1, 0 or 1. A line through an edge or a vertex is taken
// to pass just beside it, the same way for every triangle, so it crosses a closed shell an even
// number of times.
std::optional<double> crossing(const Surface::Triangle& triangle, const Cell& point,
                               const Cell& direction);

}  // namespace spillway
