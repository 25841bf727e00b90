// The packed layout of a rock: a plane stores its pores alone, in the order of their cells.
//
// In the mask's place there is an index: a `PoreRun` for every 30 cells of each row, one more that
// counts the unused slots, and then each slot's cell.
#pragma once

#include <bit>

#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

// It also has the cell on either side, so one run answers for a cell and its two neighbours.
struct alignas(8) PoreRun {
  static constexpr int cells = 30;
  std::uint32_t pores;   // Bit i + 1 is for cell i. Cells beyond the row count as solid.
  std::uint32_t before;  // The pores of the plane before those.

  [[nodiscard]] SPILLWAY_HD bool has_pore(int cell) const { return up_to(cell) >> 31 != 0; }

  [[nodiscard]] SPILLWAY_HD int slot_of_pore(int cell) const {
    return static_cast<int>(before) + count_bits(up_to(cell)) - 1;
  }

  // For a solid cell, it is that of the last pore before it, or else the plane's first.
  [[nodiscard]] SPILLWAY_HD int slot_of(int cell) const { return std::max(slot_of_pore(cell), 0); }

 private:
  [[nodiscard]] SPILLWAY_HD std::uint32_t up_to(int cell) const { return pores << (cells - cell); }

  SPILLWAY_HD static int count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
    return __popc(word);
#else
    return std::popcount(word);
#endif
  }
};

// Slots come in chunks, laid out [field][slot], so that a pore's fields are a fixed distance apart.
constexpr int chunk_slots = 32;

// Kernels address a plane's populations with 32 bits.
constexpr Index most_pore_slots = max_plane_cells / 2;

// Where a slot's first field is.
SPILLWAY_HD constexpr unsigned first_word(unsigned slot, unsigned fields) {
  return slot + slot / chunk_slots * (chunk_slots * (fields - 1));
}

class PoreIndex {
 public:
  static constexpr unsigned runs_in_row(Extent n) {
    return divide_up<unsigned>(n.x, PoreRun::cells);
  }
  static constexpr Index runs(Extent n) { return Index{runs_in_row(n)} * n.y; }
  static constexpr Index bytes(Extent n, Index slots) {
    return (runs(n) + 1) * Index{sizeof(PoreRun)} + slots * Index{sizeof(int)};
  }

  SPILLWAY_HD PoreIndex(const Step& step, int z) : PoreIndex(step.lattice, step.mask, z) {}
  SPILLWAY_HD PoreIndex(const Lattice& lattice, const RingView& ring, int z)
      : lattice_(&lattice), runs_(ring.plane<PoreRun>(z)) {}

  [[nodiscard]] SPILLWAY_HD int count() const {
    return lattice_->pore_slots - static_cast<int>(last_run().before);
  }
  [[nodiscard]] SPILLWAY_HD int cell_of(int slot) const {
    return reinterpret_cast<const int*>(&last_run() + 1)[slot];
  }

  // The run of cell (x, y), in which it is cell `x % PoreRun::cells`.
  [[nodiscard]] SPILLWAY_HD PoreRun run_of(unsigned x, unsigned y) const {
    return runs_[y * runs_in_row(lattice_->cells) + x / PoreRun::cells];
  }

  // Negative for a solid cell.
  [[nodiscard]] SPILLWAY_HD int slot_of(unsigned x, unsigned y) const {
    const PoreRun run = run_of(x, y);
    const auto cell = static_cast<int>(x % PoreRun::cells);
    return run.has_pore(cell) ? run.slot_of(cell) : -1;
  }
  [[nodiscard]] SPILLWAY_HD int slot_of(unsigned cell) const {
    return slot_of(cell % lattice_->cells.x, cell / lattice_->cells.x);
  }

 private:
  [[nodiscard]] SPILLWAY_HD const PoreRun& last_run() const { return runs_[runs(lattice_->cells)]; }

  const Lattice* lattice_;
  const PoreRun* runs_;
};

template <class Real>
SPILLWAY_HD Moments<Real> load_pore(const Real* plane, int slot) {
  const Real* first = plane + first_word(slot, moment_count);
  return make_moments<Real>([&](int k) { return first[k * chunk_slots]; });
}

// The cells at -1, 0 and +1 along one axis.
struct Beside {
  Source at[3];

  SPILLWAY_HD Beside(const Lattice& lattice, int axis, int i)
      : at{lattice.source(axis, i - 1), {i, false, 0}, lattice.source(axis, i + 1)} {}

  [[nodiscard]] SPILLWAY_HD bool is_mirrored() const {
    return (!at[0].solid && at[0].negated != 0) || (!at[2].solid && at[2].negated != 0);
  }
};

// The three planes that stream into plane z, numbered -1, 0 and 1.
template <class Real>
class PorePlanes {
 public:
  SPILLWAY_HD PorePlanes(const Step& step, int z)
      : z_(step.lattice, 2, z),
        index_{{step, z_.at[0].index}, {step, z}, {step, z_.at[2].index}},
        moments_{step.in.plane<Real>(z_.at[0].index), step.in.plane<Real>(z),
                 step.in.plane<Real>(z_.at[2].index)} {}

  [[nodiscard]] SPILLWAY_HD const Beside& z() const { return z_; }
  [[nodiscard]] SPILLWAY_HD const PoreIndex& index(int dz = 0) const { return index_[dz + 1]; }
  [[nodiscard]] SPILLWAY_HD const Real* moments(int dz = 0) const { return moments_[dz + 1]; }

 private:
  Beside z_;
  PoreIndex index_[3];
  const Real* moments_[3];
};

// The pores whose populations reach one pore.
template <class Real>
class Senders {
 public:
  SPILLWAY_HD Senders(const Lattice& lattice, const PorePlanes<Real>& planes, unsigned cell)
      : planes_(&planes),
        x_(lattice, 0, static_cast<int>(cell % lattice.cells.x)),
        y_(lattice, 1, static_cast<int>(cell / lattice.cells.x)) {}

  // The sender's slot in its plane; negative if it is solid.
  [[nodiscard]] SPILLWAY_HD int slot(int link) const {
    const Direction c = direction(link);
    const Source &x = x_.at[1 - c.x], &y = y_.at[1 - c.y];
    const int found = planes_->index(-c.z).slot_of(x.index, y.index);
    return x.solid || y.solid || planes_->z().at[1 - c.z].solid ? -1 : found;
  }

  [[nodiscard]] SPILLWAY_HD unsigned negated(int link) const {
    const Direction c = direction(link);
    return x_.at[1 - c.x].negated ^ y_.at[1 - c.y].negated ^ planes_->z().at[1 - c.z].negated;
  }

  // The population that the pore in `slot` sends along `link`.
  [[nodiscard]] SPILLWAY_HD Real sent(int link, int slot, unsigned negated) const {
    return rebuild(negate(load_pore(planes_->moments(-direction(link).z), slot), negated)).f[link];
  }

 private:
  const PorePlanes<Real>* planes_;
  Beside x_, y_;
};

}  // namespace spillway::lbm
