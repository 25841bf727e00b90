// The gas beyond the grid's faces. It is never stored, but made from the cells inside when needed.
#pragma once

#include "kernels/common/extent.hpp"
#include "kernels/euler/gas.hpp"

namespace spillway::euler {

enum class Edge : std::uint8_t { periodic, outflow, slip, inflow };

// Where a place along one axis takes its gas from.
struct Image {
  int index;
  Edge edge = Edge::periodic;  // The last face on the way; periodic also for a cell inside.
  int side = 0;
  bool flipped = false;  // By an odd number of mirrors.
};

struct Bounds {
  Extent cells;
  std::array<std::array<Edge, 2>, 3> edges{};
  std::array<std::array<Primitive<double, field::with_scalar>, 2>, 3> inflow{};
  // Gravity times the spacing: the work done on unit mass from one cell to the next.
  std::array<double, 3> fall{};
  // Beyond an edge of the grid, the faces act in the order of the user's axes.
  std::array<int, 3> users_axes{0, 1, 2};

  // Periodic planes are left as they are, since the engine supplies them as ghosts.
  [[nodiscard]] SPILLWAY_HD Image image(int axis, int i) const {
    const int n = cells[axis];
    if (edges[axis][0] == Edge::periodic) return {axis == 2 ? i : wrap(i, n)};
    Image image{i};
    // A grid thinner than the stencil is mirrored more than once.
    while (image.index < 0 || image.index >= n) {
      image.side = image.index < 0 ? 0 : 1;
      image.edge = edges[axis][image.side];
      if (image.edge == Edge::slip) {
        image.index = 2 * n * image.side - 1 - image.index;
        image.flipped = !image.flipped;
      } else {
        image.index = (n - 1) * image.side;
      }
    }
    return image;
  }

  // Whether place i holds something other than a cell of the grid as it is.
  [[nodiscard]] SPILLWAY_HD bool is_beyond(int axis, int i) const {
    return (i < 0 || i >= cells[axis]) && edges[axis][0] != Edge::periodic;
  }

  // Turns the gas of a place's image into that of the place.
  template <class Scalar, std::size_t N>
  SPILLWAY_HD void carry_beyond(const Cell& place, Primitive<Scalar, N>& w) const {
    int last_inflow = 0;  // It undoes what the faces before it did.
    SPILLWAY_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!is_beyond(axis, place[axis]) || users_axes[axis] < last_inflow) continue;
      const Image from = image(axis, place[axis]);
      if (from.edge != Edge::inflow) continue;
      last_inflow = users_axes[axis];
      SPILLWAY_UNROLL
      for (std::size_t f = 0; f < N; ++f) w[f] = Scalar(inflow[axis][from.side][f]);
    }
    SPILLWAY_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!is_beyond(axis, place[axis]) || users_axes[axis] < last_inflow) continue;
      const Image from = image(axis, place[axis]);
      if (from.flipped) w[field::velocity + axis] = -w[field::velocity + axis];
      if (from.edge == Edge::slip && fall[axis] != 0) {
        weigh_down(Scalar(fall[axis] * (place[axis] - from.index)), w);
      }
    }
  }

  // Whether the face below cell i is a wall that bears the gas's weight. The gas beyond it is then
  // no exact mirror, so the wall stays tight only if its outer state is made one.
  [[nodiscard]] SPILLWAY_HD bool bears_weight(int axis, int i) const {
    return fall[axis] != 0 && ((i == 0 && edges[axis][0] == Edge::slip) ||
                               (i == cells[axis] && edges[axis][1] == Edge::slip));
  }

 private:
  // Hydrostatic balance at constant temperature: exp(work * density / pressure), to second order
  // and always positive.
  template <class Scalar, std::size_t N>
  SPILLWAY_HD static void weigh_down(Scalar work, Primitive<Scalar, N>& w) {
    const Scalar heights = magnitude(work) * w[field::density] / w[field::pressure];
    const Scalar growth = fused(fused(Scalar(0.5), heights, Scalar(1)), heights, Scalar(1));
    const Scalar factor = work > 0 ? growth : 1 / growth;
    w[field::density] *= factor;
    w[field::pressure] *= factor;
  }
};

// In the frame of a face.
template <class Real, std::size_t N>
SPILLWAY_HD Primitive<Real, N> mirrored(Primitive<Real, N> w) {
  w[field::velocity] = -w[field::velocity];
  return w;
}

}  // namespace spillway::euler
