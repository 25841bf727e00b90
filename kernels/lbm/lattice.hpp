// The box that the fluid fills: its faces, its solid cells, and the rings that hold them.
#pragma once

#include "kernels/common/kernels.hpp"
#include "kernels/lbm/quiet.hpp"
#include "kernels/lbm/storage.hpp"

namespace spillway::lbm {

// Beyond the last three, each cell is the one just inside with some signs reversed.
enum class Face : std::uint8_t {
  periodic,
  wall,  // Still, as far as the bulk kernel knows; see boundary_cell.hpp.
  slip,  // The mirror image.
  // The mirror image with its sign reversed. In the Stokes limit that is a sample joined to its own
  // reflection and repeated, at half the cost.
  mirror,
  outflow,  // The same flow at the opposite pressure, so the pressure on the face is zero.
};

// Where a cell takes its values from, along one axis.
struct Source {
  int index;
  bool solid;
  unsigned negated;  // Bit k: moment k changes sign.
};

// Viscosity rises towards an outflow, so that eddies fade before they reach it.
struct Sponge {
  bool present = false;
  int cells[3][2] = {};    // Its thickness at each face.
  float strength[3] = {};  // The rise in tau, over the depth squared.
};

// Samples are taken at `first`, `first + every` and so on.
struct Averaging {
  bool is_on = false;
  Index first = 0, every = 1;

  [[nodiscard]] constexpr Index samples_by(Index step) const {
    return !is_on || step < first ? 0 : (step - first) / every + 1;
  }
  [[nodiscard]] constexpr bool is_due(Index step) const {
    return samples_by(step) > samples_by(step - 1);
  }
};

// Boussinesq's force. The kernels of kernels/thermal add it, and only outputs need it here.
struct Buoyancy {
  double lift[3] = {};  // Momentum gained in a step, for each degree.
  double neutral = 0;   // The stored temperature at which there is none.
  bool has_fp64_temperatures = false;

  template <class Real>
  [[nodiscard]] SPILLWAY_HD Real force(int axis, Real temperature) const {
    return Real(lift[axis]) * (temperature - Real(neutral));
  }
};

struct Lattice {
  Extent cells;
  Face faces[3][2] = {};  // [axis][low, high]
  bool has_mask = false;  // It has one unless every cell is alike.
  Box near_solids;        // Holds every cell that is solid or beside one, faces apart.
  Fluid<float> fluid32;
  Fluid<double> fluid64;
  Sponge sponge;
  Quiet quiet;
  // Open faces may then be at any pressure, and a boundary cell keeps the mass that interpolated
  // bounce-back would gain or lose.
  bool is_internal = false;
  bool has_wall_model = false;  // Its boundary cells are then of the kind `ModelledCell`.
  float wall_viscosity = 0;     // The fluid's own, of which FP32 `tau` keeps too few digits.
  Precision precision = Precision::fp32;
  Quanta quanta;
  Averaging averaging;
  int pore_slots = 0;            // Of each plane, if the rings are packed; see pores.hpp.
  bool is_extrapolated = false;  // It then has a ring of earlier densities; see extrapolation.hpp.
  Buoyancy buoyancy;

  template <class Scalar>
  [[nodiscard]] SPILLWAY_HD const Fluid<Scalar>& fluid() const {
    if constexpr (sizeof(Scalar) == 4) {
      return fluid32;
    } else {
      return fluid64;
    }
  }

  // `i` is at most one cell outside the box, except along a periodic z, where ghost planes hold
  // their own values.
  [[nodiscard]] SPILLWAY_HD Source source(int axis, int i) const {
    const int n = cells[axis];
    if (i >= 0 && i < n) return {i, false, 0};
    const Face face = i < 0 ? faces[axis][0] : faces[axis][1];
    if (face == Face::periodic) return {axis == 2 ? i : (i < 0 ? n - 1 : 0), false, 0};
    constexpr unsigned odd[3] = {0b0110000010, 0b1010000100, 0b1100001000};  // Along each axis.
    const unsigned reflected = face == Face::slip ? odd[axis] : ~odd[axis];
    return {i < 0 ? 0 : n - 1, face == Face::wall, face == Face::outflow ? 1 : reflected};
  }

  // What a sponge adds to tau at index `i` of an axis.
  [[nodiscard]] SPILLWAY_HD float damping(int axis, int i) const {
    const int low = sponge.cells[axis][0] - i, high = i + 1 + sponge.cells[axis][1] - cells[axis];
    const auto depth = static_cast<float>(std::max(std::max(low, high), 0));
    return sponge.strength[axis] * (depth * depth);
  }
};

// Adds a sponge's damping. Adding none leaves both as they were, to the bit.
template <class Real>
SPILLWAY_HD void damp(Real damping, Real& tau, Real& keep) {
  const Real one = 1;
  tau = tau + damping;
  keep = one - reciprocal(tau);
}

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

// The places of the kernels' arguments.
enum RingIndex : std::uint8_t {
  current_ring,
  next_ring,
  mask_ring,
  earlier_ring,
  averages_ring,
  temperature_ring
};

// A step as the kernels see it.
struct Step {
  Lattice lattice;
  RingView in, out, mask;
  FaultLog fault;

  Step(const Lattice& box, const StageTask& task)
      : lattice(box),
        in(task.rings[current_ring]),
        out(task.rings[next_ring]),
        mask(task.rings[mask_ring]),
        fault(task.fault) {}
};

}  // namespace spillway::lbm
