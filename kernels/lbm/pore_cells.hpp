// What is done to one pore of a packed rock. The bits are those of the dense layout.
#pragma once

#include "kernels/common/gather.hpp"
#include "kernels/lbm/observables.hpp"
#include "kernels/lbm/pores.hpp"
#include "kernels/lbm/streaming.hpp"

namespace spillway::lbm {

// `arriving(i)` is zero if its sender is solid, and `blocked(i)` is as `bounce_back` takes it.
template <class Real, class Arriving, class Blocked>
SPILLWAY_HD Moments<Real> stream_and_collide(const Arriving& arriving, const Blocked& blocked,
                                             const Fluid<ScalarOf<Real>>& fluid) {
  const Moments<Real> begun = begin_cell(rising_layer<Real>(arriving), arriving);
  return collide<Real>(finish_cell(bounce_back(begun, blocked), arriving), fluid, fluid.tau,
                       fluid.keep);
}

template <class Real>
SPILLWAY_HD void extrapolate_pore(const Step& step, const RingView& earlier, float gain, int z,
                                  int slot) {
  if (slot < PoreIndex(step, z).count()) {
    extrapolate_density(step.out.plane<Real>(z)[first_word(slot, moment_count)],
                        earlier.plane<Real>(z)[slot], gain);
  }
}

// The cells, as plane_sums.hpp takes them.
template <class Real>
struct PoreCells : SummedRings {
  using SummedRings::SummedRings;

  struct Plane {
    const Lattice* lattice;
    PoreIndex index;
    const Real *moments, *earlier;

    SPILLWAY_HD FlowSums operator()(Index cell) const {
      const int slot = index.slot_of(static_cast<unsigned>(cell));
      if (slot < 0) return {};
      return sums_of(flow_of(load_pore(moments, slot), *lattice), earlier, slot);
    }
  };

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const {
    return {&lattice, {lattice, mask, z}, state.plane<Real>(z), earlier_plane<Real>(z)};
  }
};

// One value of a `Gather` from a packed ring. Of a cell's mask, only its own bit is given.
template <class Real>
SPILLWAY_HD void gather_pore(const Lattice& lattice, const RingView& index, const Gather& gather,
                             Index value) {
  const Index field = value / gather.count, i = value % gather.count;
  const CellAddress cell = gather.cells[i];
  const int slot = PoreIndex(lattice, index, cell.z).slot_of(cell.in_plane);
  if (gather.ring.data == index.data) {
    reinterpret_cast<MaskByte*>(gather.out)[i] = slot < 0 ? own_bit : 0;
  } else {
    const Real* plane = gather.ring.plane<Real>(cell.z);
    reinterpret_cast<Real*>(gather.out)[field * gather.out_cells + i] =
        slot < 0 ? 0 : plane[first_word(slot, gather.fields) + field * chunk_slots];
  }
}

}  // namespace spillway::lbm
