// The [[body]] tables: meshes, placed in the grid's space.
#pragma once

#include "io/base/grid.hpp"
#include "io/deck/deck.hpp"
#include "io/input/stl.hpp"
#include "sim/geometry/surface.hpp"
#include "sim/model/fact.hpp"

namespace spillway {

struct Bounds {
  Point low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};

  void add(const Point& point);
  [[nodiscard]] std::string text(Axes axes) const;
};

struct Body {
  static constexpr std::size_t max_parts = 256;

  std::string name;
  Axes axes;  // All below is in the engine's.
  Stl mesh;   // Its solids are the body's parts.
  WeldedMesh welded;
  int first_part = 0;  // Among the parts of all bodies.
  Bounds bounds;
  Surface surface;
  bool is_vessel = false;  // The fluid is inside it, and all outside is solid.
  Point centre{};          // Moments are taken about it, and the surface spins about it.
  Point angular_velocity{};
  std::optional<double> reference_area, reference_length;

  [[nodiscard]] int parts() const { return static_cast<int>(mesh.solids.size()); }
  [[nodiscard]] Point surface_velocity(const Point& at) const;
  // It may point either way, and is zero for a facet with no area.
  [[nodiscard]] Point normal(int facet) const;
};

// Keeps the side to which the triangle faces.
void swap_axes(std::array<Point, 3>& corners, Axes axes);

// The sum of a facet's shadows along the three axes, as far as the grid could hold them.
double shadow_cells(const Facet& facet, const Grid& grid);

// Refuses a body that lies outside the grid or is smaller than a cell, and a vessel that leaks. A
// table may have `own_keys` besides those that place it and those of heat.
std::vector<Body> read_bodies(const Setting& list, const Grid& grid, WordList own_keys);

// For the plan.
Facts body_facts(const std::vector<Body>& bodies);
WordList mesh_warnings(const std::vector<Body>& bodies);

}  // namespace spillway
