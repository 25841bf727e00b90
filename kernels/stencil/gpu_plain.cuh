// The plain GPU kernel: one thread per cell, and all reuse left to the caches. It takes any grid,
// and is the baseline of the tiled one.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/stencil/star.hpp"

namespace spillway::stencil {

constexpr int plain_threads = 256;

template <class Stencil>
struct PlainLaunch {
  Step<Stencil> step;
  int first_plane;
  unsigned blocks_per_plane;
};

template <class Stencil>
__global__ void update_each_cell(const __grid_constant__ PlainLaunch<Stencil> launch) {
  using Real = typename Stencil::Real;
  await_previous_kernel();
  const Step<Stencil>& step = launch.step;
  const Extent n = step.bounds.cells;
  const int z = launch.first_plane + static_cast<int>(blockIdx.x / launch.blocks_per_plane);
  const auto cell =
      static_cast<int>(blockIdx.x % launch.blocks_per_plane * plain_threads + threadIdx.x);
  if (cell >= n.area()) return;
  const int position[3] = {cell % n.x, cell / n.x, z};

  // Most cells are far from all faces and from the seam of the ring, and need no images.
  bool is_deep = true;
  const Real* here[Stencil::around];
  SPILLWAY_UNROLL
  for (int i = 0; i < Stencil::around; ++i) {
    const RingView& ring = step.rings[Stencil::around_ring(i)];
    const int slot = ring.slot_of(z);
    here[i] = ring.slot<Real>(slot) + cell;
    is_deep = is_deep && slot >= Stencil::radius && slot + Stencil::radius < ring.slots;
  }
  SPILLWAY_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    is_deep =
        is_deep && position[axis] >= Stencil::radius && position[axis] + Stencil::radius < n[axis];
  }
  const Index strides[3] = {1, n.x, n.area()};
  const auto deep = [&](int i, int axis, int offset) { return here[i][offset * strides[axis]]; };
  const auto anywhere = [&](int i, int axis, int offset) {
    const Image image = step.image(axis, position[axis] + offset);
    const RingView& ring = step.rings[Stencil::around_ring(i)];
    const Real value = axis == 2 ? ring.plane<Real>(image.index)[cell]
                                 : deep(i, axis, image.index - position[axis]);
    return i == 0 && image.negated ? -value : value;
  };

  const Stencil& stencil = step.stencil;
  const auto own = [&](int i) {
    return step.rings[Stencil::own_ring(i)].template plane<Real>(z)[cell];
  };
  const Real taper =
      stencil.taper(0, position[0]) * (stencil.taper(1, position[1]) * stencil.taper(2, z));
  const Real value = is_deep ? stencil.next(stencil.across(deep), deep, own, taper)
                             : stencil.next(stencil.across(anywhere), anywhere, own, taper);
  step.rings[next_ring].template plane<Real>(z)[cell] = without_dust(value);
  if (!is_sound(value)) step.fault.report(n, z, cell);
}

}  // namespace spillway::stencil
