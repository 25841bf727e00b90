// Cuts large facets along the grid's planes, so that a surface can show as much detail as the grid.
#pragma once

#include <functional>
#include <span>

#include "sim/geometry/body.hpp"

namespace spillway {

class FacetCutter {
 public:
  // A convex polygon, which faces the way that its facet does.
  using Take = std::function<void(std::span<const Point> corners)>;

  FacetCutter(const std::vector<Body>& bodies, const Grid& grid);

  // The side of a piece, in cells. It is 1 unless that would give too many.
  [[nodiscard]] int stride() const { return stride_; }
  // Rather more than there will be.
  [[nodiscard]] Index likely_pieces() const { return likely_pieces_; }

  // A facet whose edges are at most two strides long stays whole, as do parts outside the grid.
  void cut(const Facet& facet, const Take& take) const;

 private:
  [[nodiscard]] bool is_small(const Facet& facet) const;
  [[nodiscard]] double likely_pieces(const Facet& facet) const;
  void cut(const std::vector<Point>& polygon, const Take& take) const;

  Grid grid_;
  int stride_ = 1;
  Index likely_pieces_ = 0;
};

}  // namespace spillway
