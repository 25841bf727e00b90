// What the drivers of star-shaped stencils share. Heat and waves differ only in their `Stencil`:
//
//   Real, radius
//   mirror_gap            1 if a face lies between two cells, 0 if it lies on the end sample
//   around, own           how many rings it reads within the radius, and at the cell alone
//   around_ring(i), own_ring(i)
//   across(at)            the terms along x and y; `at(i, axis, offset)` reads around-ring i
//   next(across, at, own, taper)   the new value; here `at` reaches only along z
//   taper(axis, i)        one axis's factor of the damping
//   gain(rings, z, cell)  what an injection into the cell is multiplied by
//   at_step(step)         the stencil that reaches this step
//
// The split lets a GPU block deal with a plane's x and y terms when the plane arrives, and keep one
// number per cell until the planes above it have come.
#pragma once

#include <limits>

#include "kernels/common/kernels.hpp"

namespace spillway::stencil {

// A step reads the first of these around each cell, and writes the second.
constexpr int current_ring = 0, next_ring = 1;

// What the solution looks like beyond a face: it goes on, or is its mirror image, or minus that.
enum class Edge : std::uint8_t { periodic, even, odd };

// The cell that stands for one which may lie outside the grid.
struct Image {
  int index;
  bool negated;
};

struct Bounds {
  Extent cells;
  Edge edges[3][2] = {};

  [[nodiscard]] SPILLWAY_HD bool is_periodic(int axis) const {
    return edges[axis][0] == Edge::periodic;
  }
  [[nodiscard]] SPILLWAY_HD bool is_odd(int axis, int side) const {
    return edges[axis][side] == Edge::odd;
  }

  // Periodic planes are left as they are, since the engine supplies them as ghosts.
  [[nodiscard]] SPILLWAY_HD Image image(int axis, int i, int mirror_gap) const {
    const int n = cells[axis];
    if (i >= 0 && i < n) return {i, false};
    if (is_periodic(axis)) return {axis == 2 ? i : wrap(i, n), false};
    if (n == 1 && mirror_gap == 0) return {0, false};  // A flat axis.
    bool negated = false;
    while (i < 0 || i >= n) {
      negated = negated != (i < 0 ? is_odd(axis, 0) : is_odd(axis, 1));
      i = i < 0 ? -i - mirror_gap : 2 * n - 2 + mirror_gap - i;
    }
    return {i, negated};
  }
};

// One step on a range of planes.
template <class Stencil>
struct Step {
  Stencil stencil;
  Bounds bounds;
  Rings rings;
  FaultLog fault;

  Step(const Stencil& physics, const Bounds& box, const StageTask& task)
      : stencil(physics.at_step(task.step)), bounds(box), rings(task.rings), fault(task.fault) {}

  [[nodiscard]] SPILLWAY_HD Image image(int axis, int i) const {
    return bounds.image(axis, i, Stencil::mirror_gap);
  }
};

// Ahead of a front the solution falls off through the subnormal numbers, on which many processors
// are a hundred times slower. Cutting it off here, and not by a processor flag, keeps the bits of
// all back ends equal.
template <class Real>
SPILLWAY_HD Real without_dust(Real value) {
  constexpr auto dust = static_cast<Real>(sizeof(Real) == 4 ? 0x1p-100 : 0x1p-900);
  return std::abs(value) < dust ? Real{0} : value;
}

template <class Real>
SPILLWAY_HD bool is_sound(Real value) {
  return std::abs(value) <= std::numeric_limits<Real>::max();
}

}  // namespace spillway::stencil
