// Cells beside a moving wall. They are few, so the bulk kernel treats every wall as still and a
// second kernel then works these cells out again.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "kernels/lbm/streaming.hpp"

namespace spillway::lbm {

struct DrivenCell {
  int x, y, z;
  Moments<float> push;  // The raw moments that the walls add at each step.
};

SPILLWAY_HD void update_driven_cell(const Step& step, const DrivenCell& cell) {
  const Lattice& lattice = step.lattice;
  const Index area = lattice.cells.area();
  const Index here = Index{cell.y} * lattice.cells.x + cell.x;
  const Populations<float> own = rebuild(load_moments(step.in.plane<float>(cell.z), area, here));

  Populations<float> incoming = own;
  SPILLWAY_UNROLL
  for (int i = 0; i < links; ++i) {
    const Direction c = direction(i);
    const Source x = lattice.source(0, cell.x - c.x);
    const Source y = lattice.source(1, cell.y - c.y);
    const Source z = lattice.source(2, cell.z - c.z);
    const Index there = Index{y.index} * lattice.cells.x + x.index;
    if (x.solid || y.solid || z.solid ||
        (step.mask.plane<MaskByte>(z.index)[there] & own_bit) != 0) {
      incoming.f[i] = own.f[opposite(i)];
    } else {
      const Moments<float> sender = load_moments(step.in.plane<float>(z.index), area, there);
      incoming.f[i] = rebuild(negate(sender, x.negated ^ y.negated ^ z.negated)).f[i];
    }
  }

  const auto arriving = [&](int i) { return incoming.f[i]; };
  const auto still = finish_cell(begin_cell(rising_layer<float>(arriving), arriving), arriving);
  const auto pushed =
      make_moments<float>([&](int k) { return moment(still, k) + moment(cell.push, k); });
  store_moments(collide(pushed, lattice.fluid), step.out.plane<float>(cell.z), area, here);
}

}  // namespace spillway::lbm
