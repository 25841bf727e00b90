// What `fluid.quiet` needs to know of a box: where its inlets are, and how long sound takes to
// cross.
#pragma once

#include "kernels/lbm/quiet.hpp"
#include "sim/physics/lbm/moving_faces.hpp"

namespace spillway::lbm {

class QuietTunnel {
 public:
  // Refuses the key in a box that has no inlet or no outflow.
  QuietTunnel(const Setting& key, const Grid& grid, const FacePatches& patches,
              const MovingFaces& moving);

  [[nodiscard]] const Quiet& timing() const { return timing_; }
  // The share of the way to its present density that a cell's steady density goes in a period.
  [[nodiscard]] float gain() const { return gain_; }

  // The face of the inlet that a cell touches, if it touches one.
  [[nodiscard]] std::optional<int> inlet_beside(const Cell& cell) const;
  [[nodiscard]] Index most_inlet_cells() const;
  // Sorted. A cell's place in this list is that of its steady density.
  [[nodiscard]] std::vector<CellAddress> inlet_cells() const;

 private:
  Extent cells_;
  std::vector<std::pair<int, int>> inlets_;  // The axis and the side of each.
  Quiet timing_;
  float gain_ = 0;
};

}  // namespace spillway::lbm
