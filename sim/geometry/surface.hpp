// A mesh on the grid's own integer coordinates, in which every test of a ray is exact.
#pragma once

#include <optional>
#include <span>

#include "io/base/grid.hpp"
#include "sim/geometry/shells.hpp"

namespace spillway {

class Surface {
 public:
  // The centre of cell i is at i * cell.
  static constexpr Index cell = Index{1} << 26;
  static constexpr Index snap = cell >> 14;     // Vertices are rounded to multiples of this.
  static constexpr double max_cells = 1 << 25;  // How far from the grid a vertex may be.

  using Vertex = std::array<Index, 3>;

  using Label = Shells::Label;

  struct Triangle {
    std::array<Vertex, 3> corners;
    Label shells;                 // The closed shells that it is part of.
    int facet;                    // In the mesh. A cap has the facet at its rim.
    std::int8_t orientation = 0;  // As `Shells` gives it.
    bool is_cap = false;

    // A component of the normal that the order of its corners gives. Its sign is exact.
    [[nodiscard]] double normal(int axis) const;
  };

  // Follows a ray along an axis from far outside. The winding number finds the places where a shell
  // passes through itself, which the parity of the crossings would leave hollow.
  class Depth {
   public:
    void cross(const Triangle& triangle, int axis) {
      parity_ ^= triangle.shells;
      const double facing = triangle.orientation * triangle.normal(axis);
      if (facing != 0) winding_ += facing > 0 ? triangle.shells : -triangle.shells;
    }
    [[nodiscard]] bool is_inside() const { return parity_ != 0 || winding_ != 0; }

   private:
    Label parity_ = 0, winding_ = 0;
  };

  struct Hole {
    Index edges;
    Point centre;
  };

  Surface() = default;
  Surface(const WeldedMesh& mesh, const Grid& grid);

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
std::optional<double> crossing(const Surface::Triangle& triangle, const Surface::Vertex& point,
                               const Cell& direction);

inline Surface::Vertex cell_centre(int x, int y, int z) {
  return {x * Surface::cell, y * Surface::cell, z * Surface::cell};
}

}  // namespace spillway
