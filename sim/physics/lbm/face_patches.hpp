// Which condition holds where on the faces of the box. An [[opening]] overrides its face on one
// connected patch of fluid.
#pragma once

#include <functional>

#include "sim/geometry/body.hpp"
#include "sim/physics/common/boundary.hpp"

namespace spillway::lbm {

struct Condition : FaceSetting {
  int face = 0;  // Twice the axis, plus the side.
  std::string name;
  bool is_opening = false;
  // Of its cells that hold fluid. Unless the face is mapped, all count.
  Index cells = 0;
  double hydraulic_diameter = INFINITY;

  // It sets the pressure, and lets the fluid cross freely.
  [[nodiscard]] bool is_open() const { return type == "outflow" || type == "pressure"; }
  [[nodiscard]] bool lets_through() const {
    return is_open() || type == "velocity" || type == "flow_rate";
  }
};

// Calls `visit` for the cells of the planes that lie beside a face.
void for_face_cells(Extent cells, PlaneRange planes, int face,
                    const std::function<void(const Cell&)>& visit);

// Every rank knows all of it, before the time step is chosen.
class FacePatches {
 public:
  static constexpr std::size_t most_openings = 1000;

  // Makes walls of the faces of an axis that has openings, if the deck leaves them out.
  FacePatches(const Setting& openings, FaceSettings& faces, const Grid& grid,
              const std::vector<Body>& bodies);

  // The six faces, and then the openings.
  [[nodiscard]] const std::vector<Condition>& all() const { return conditions_; }
  [[nodiscard]] bool has(const std::string& type) const;
  [[nodiscard]] bool has_open() const { return has("outflow") || has("pressure"); }

  // For a wet cell beside the face. Its plane may be a ghost.
  [[nodiscard]] int index_at(int face, const Cell& cell) const;
  [[nodiscard]] const Condition& at(int face, const Cell& cell) const {
    return conditions_[index_at(face, cell)];
  }

  [[nodiscard]] bool has_openings(int face) const;
  // Whether any part of the face is open.
  [[nodiscard]] bool is_open(int face) const;

  // Visits the points where a condition holds, with the area that each stands for. It takes at most
  // `most` along each side of the face, evenly spread.
  void survey(int condition, int most,
              const std::function<void(const Point&, double)>& visit) const;
  // A few hundred of those points.
  [[nodiscard]] std::vector<Point> samples(int condition) const;

 private:
  // For each cell of a face, the index of its condition.
  using Map = std::vector<std::int16_t>;
  static constexpr std::int16_t solid = -1;

  [[nodiscard]] Index place(int face, const Cell& cell) const;
  // Calls `visit` for the cells around one, in its face. Those beyond a wall are empty.
  void for_neighbours(int face, const Cell& cell,
                      const std::function<void(std::optional<Cell>)>& visit) const;
  void map_solids(const std::vector<Body>& bodies);
  void map_opening(int condition);
  void measure(int face);

  Grid grid_;
  std::array<bool, 3> periodic_{};
  std::vector<Condition> conditions_;
  std::array<Map, 6> maps_;  // Empty where only a face's own condition matters.
};

}  // namespace spillway::lbm
