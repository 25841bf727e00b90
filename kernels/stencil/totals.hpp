// What the monitor reads from the solution.
#pragma once

#include "kernels/stencil/star.hpp"

namespace spillway::stencil {

struct Totals {
  double sum = 0, squares = 0;
  double least = INFINITY, most = -INFINITY;

  SPILLWAY_HD static Totals of(double value) { return {value, value * value, value, value}; }

  SPILLWAY_HD void merge(const Totals& other) {
    sum += other.sum;
    squares += other.squares;
    least = other.least < least ? other.least : least;
    most = other.most > most ? other.most : most;
  }
};

// The cells of a box, as plane_sums.hpp takes them.
template <class Real>
struct BoxCells {
  using Record = Totals;

  struct Plane {
    const Real* corner;
    unsigned width, gap;  // The cells of a row inside the box, and outside it.

    [[nodiscard]] SPILLWAY_HD unsigned place(Index cell) const {
      const auto i = static_cast<unsigned>(cell);
      return gap == 0 ? i : i + i / width * gap;
    }
    SPILLWAY_HD Totals operator()(Index cell) const { return Totals::of(corner[place(cell)]); }
  };

  RingView ring;
  int corner;
  unsigned width, gap;

  BoxCells(const SumTask& task, Extent cells, const Box& box)
      : ring(task.rings[current_ring]),
        corner(box.low[1] * cells.x + box.low[0]),
        width(box.extent().x),
        gap(cells.x - box.extent().x) {}

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const {
    return {ring.plane<Real>(z) + corner, width, gap};
  }
};

// The task without the planes outside the box, whose records are then left as they are.
inline SumTask within(const Box& box, SumTask task) {
  const PlaneRange planes = task.planes.within({box.low[2], box.high[2]});
  if (!planes.empty()) task.records += (planes.begin - task.planes.begin) * sizeof(Totals);
  task.planes = planes;
  return task;
}

}  // namespace spillway::stencil
