// The box that the fluid fills: its faces, its solid cells, and the rings that hold them.
#pragma once

#include "kernels/common/kernels.hpp"
#include "kernels/lbm/collision.hpp"

namespace spillway::lbm {

enum class Face : std::uint8_t {
  periodic,
  wall,
  // The flow beyond is the mirror image with its sign reversed. In the Stokes limit that is a
  // sample joined to its own reflection and repeated, at half the cost.
  mirror,
};

// Where a cell takes its values from, along one axis.
struct Source {
  int index;
  bool solid;
  unsigned negated;  // Bit k: moment k changes sign.
};

struct Lattice {
  Extent cells;
  Face faces[3][2] = {};  // [axis][low, high]
  bool has_solids = false;
  Fluid fluid;

  // `i` is at most one cell outside the box, except along a periodic z, where ghost planes hold
  // their own values.
  [[nodiscard]] SPILLWAY_HD Source source(int axis, int i) const {
    const int n = cells[axis];
    if (i >= 0 && i < n) return {i, false, 0};
    const Face face = i < 0 ? faces[axis][0] : faces[axis][1];
    if (face == Face::periodic) return {axis == 2 ? i : (i < 0 ? n - 1 : 0), false, 0};
    // A mirror keeps only the moments that are odd along its axis.
    constexpr unsigned odd[3] = {0b0110000010, 0b1010000100, 0b1100001000};
    return {i < 0 ? 0 : n - 1, face == Face::wall, face == Face::mirror ? ~odd[axis] : 0};
  }
};

template <class Real>
SPILLWAY_HD Moments<Real> negate(const Moments<Real>& m, unsigned negated) {
  return make_moments<Real>(
      [&](int k) { return (negated >> k & 1) != 0 ? -moment(m, k) : moment(m, k); });
}

// A patch says which of the 3 x 3 cells around a cell, in its plane, are solid. Three patches make
// the 3 x 3 x 3 block, from which every blocked link can be read.
constexpr int patch_bits = 9;
constexpr int solid_patch = 0x1FF;

SPILLWAY_HD constexpr int patch_bit(int dx, int dy) { return 1 << (3 * (dy + 1) + dx + 1); }
SPILLWAY_HD constexpr int block_bit(Direction c) {
  return patch_bit(c.x, c.y) << patch_bits * (c.z + 1);
}

constexpr int own_bit = patch_bit(0, 0);
constexpr int link_bits = [] {
  int bits = 0;
  for (int i = 0; i < links; ++i) bits |= block_bit(direction(i));
  return bits;
}();

// The block of the next cell up the column.
template <class Word>
SPILLWAY_HD Word raise_block(Word block, Word patch_above) {
  return block >> patch_bits | patch_above << 2 * patch_bits;
}

// A patch has nine bits and the mask one byte per cell, so a byte holds the patch's south and
// middle rows. The north row is the middle row of the next cell along y.
using MaskByte = std::uint8_t;

SPILLWAY_HD constexpr int patch_of(int own_byte, int north_byte) {
  return own_byte | (north_byte & 0b111000) << 3;
}

// The solver's rings, by their place in its scheme.
enum RingIndex : std::uint8_t { current_ring, next_ring, mask_ring };

// A level as the kernels see it.
struct Step {
  Lattice lattice;
  RingView in, out, mask;
  FaultLog fault;

  Step(const Lattice& box, const LevelTask& task)
      : lattice(box),
        in(task.rings[current_ring]),
        out(task.rings[next_ring]),
        mask(task.rings[mask_ring]),
        fault(task.fault) {}
};

SPILLWAY_HD Moments<float> load_moments(const float* plane, Index area, Index cell) {
  return make_moments<float>([&](int k) { return plane[k * area + cell]; });
}

SPILLWAY_HD void store_moments(const Moments<float>& m, float* plane, Index area, Index cell) {
  SPILLWAY_UNROLL
  for (int k = 0; k < moment_count; ++k) plane[k * area + cell] = moment(m, k);
}

}  // namespace spillway::lbm
