// The cells that lie near an edge at which a body's surface turns sharply or ends.
#pragma once

#include <unordered_map>

#include "io/base/grid.hpp"
#include "sim/geometry/welded_mesh.hpp"

namespace spillway {

class SharpEdges {
 public:
  // `reach` is in cells.
  SharpEdges(const Grid& grid, double reach) : grid_(grid), reach_(reach) {}

  // Takes the edges at which the surface turns by more than 20 degrees.
  void add(const WeldedMesh& mesh);

  // The direction of the nearest edge, if one is within reach of the cell's centre.
  [[nodiscard]] std::optional<Point> direction_near(const Cell& cell) const;

 private:
  struct Nearest {
    double distance;
    Point direction;
  };

  void mark_cells(const Point& from, const Point& to);
  [[nodiscard]] Index number_of(const Cell& cell) const {
    return (Index{cell[2]} * grid_.cells.y + cell[1]) * grid_.cells.x + cell[0];
  }

  Grid grid_;
  double reach_;
  std::unordered_map<Index, Nearest> cells_;
};

}  // namespace spillway
