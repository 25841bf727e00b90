// Which faces and bodies have the wall model.
#pragma once

#include "sim/geometry/body.hpp"
#include "sim/physics/common/boundary.hpp"
#include "sim/physics/lbm/units.hpp"

namespace spillway::lbm {

class ModelledWalls {
 public:
  ModelledWalls(const Deck& deck, const FaceSettings& faces);

  [[nodiscard]] bool has_face(int axis, int side) const { return faces_.at(2 * axis + side); }
  [[nodiscard]] bool has_body(std::size_t body) const { return bodies_.at(body); }
  [[nodiscard]] bool any() const;
  [[nodiscard]] bool any_body() const;

  // The walls that have the model, as a list for people.
  [[nodiscard]] std::string describe(const std::vector<Body>& bodies) const;
  // Of the walls that need the model and lack it.
  [[nodiscard]] WordList warnings(const FaceSettings& faces, const std::vector<Body>& bodies,
                                  const Grid& grid, const FlowScales& scales) const;

 private:
  Axes axes_;
  std::array<bool, 6> faces_{};
  std::vector<bool> bodies_;
};

}  // namespace spillway::lbm
