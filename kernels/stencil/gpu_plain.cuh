// The plain GPU kernel: one thread per cell, and all reuse left to the caches. It takes any grid,
// and is the baseline of the tiled one.
#pragma once

#include "kernels/common/divider.hpp"
#include "kernels/common/launcher.hpp"
#include "kernels/stencil/star.hpp"

namespace spillway::stencil {

constexpr int plain_threads = 256;

template <class Stencil>
struct PlainLaunch {
  Step<Stencil> step;
  int first_plane;
  unsigned blocks_per_plane;
  Divider plane_of_block, row_of_cell;
  std::array<int, max_rings> first_slots;

  PlainLaunch(const Step<Stencil>& work, int first)
      : step(work),
        first_plane(first),
        blocks_per_plane(divide_up<Index>(work.bounds.cells.area(), plain_threads)),
        plane_of_block(blocks_per_plane),
        row_of_cell(work.bounds.cells.x) {
    for (int i = 0; i < max_rings; ++i) first_slots[i] = work.rings[i].slot_of(first);
  }

  [[nodiscard]] __device__ int slot(int ring, int z) const {
    const int unwrapped = first_slots[ring] + z - first_plane, slots = step.rings[ring].slots;
    return unwrapped < slots ? unwrapped : unwrapped - slots;
  }
};

template <class Stencil>
__global__ void update_each_cell(const __grid_constant__ PlainLaunch<Stencil> launch) {
  using Real = typename Stencil::Real;
  await_previous_kernel();
  const Step<Stencil>& step = launch.step;
  const Extent n = step.bounds.cells;
  const unsigned plane = launch.plane_of_block(blockIdx.x);
  const auto cell = static_cast<int>(
      (blockIdx.x - plane * launch.blocks_per_plane) * plain_threads + threadIdx.x);
  const int y = static_cast<int>(launch.row_of_cell(cell)),
            z = launch.first_plane + static_cast<int>(plane);
  if (y >= n.y) return;
  const int position[3] = {cell - y * n.x, y, z};
  const auto cell_in = [&](int ring) {
    return step.rings[ring].template slot<Real>(launch.slot(ring, z)) + cell;
  };

  // Most cells are far from all faces and from the end of the ring, and need no images.
  bool is_deep = true;
  const Real* here[Stencil::around];
  SPILLWAY_UNROLL
  for (int i = 0; i < Stencil::around; ++i) {
    const int ring = Stencil::around_ring(i), slot = launch.slot(ring, z);
    here[i] = cell_in(ring);
    is_deep = is_deep && slot >= Stencil::radius && slot + Stencil::radius < step.rings[ring].slots;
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
  const auto own = [&](int i) { return *cell_in(Stencil::own_ring(i)); };
  const Real taper =
      stencil.taper(0, position[0]) * (stencil.taper(1, position[1]) * stencil.taper(2, z));
  // A warp takes one branch as a whole, so that it waits for memory only once.
  const Real value = __all_sync(__activemask(), is_deep)
                         ? stencil.next(stencil.across(deep), deep, own, taper)
                         : stencil.next(stencil.across(anywhere), anywhere, own, taper);
  *cell_in(next_ring) = without_dust(value);
  if (!is_sound(value)) step.fault.report(n, z, cell);
}

}  // namespace spillway::stencil
