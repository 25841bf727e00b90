// What `fluid.quiet` needs to know of a box: where it is open, and how long sound takes to cross.
#pragma once

#include <algorithm>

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

  // The faces that let sound out.
  [[nodiscard]] std::string describe() const;
  // A face is twice its axis, plus its side.
  [[nodiscard]] bool absorbs(int face) const { return std::ranges::count(faces_, face) > 0; }
  // The inlet that a cell touches, or else the absorbing outflow, if it touches either.
  [[nodiscard]] std::optional<int> open_face_beside(const Cell& cell) const;
  [[nodiscard]] Index most_open_cells() const;
  // Sorted. A cell's place in this list is that of its steady density.
  [[nodiscard]] std::vector<CellAddress> open_cells() const;

 private:
  Axes axes_;
  Extent cells_;
  std::vector<int> faces_;  // The inlets, and then the absorbing outflows.
  Quiet timing_;
  float gain_ = 0;
};

}  // namespace spillway::lbm
