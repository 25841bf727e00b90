// How a thread of the bulk kernel reads its column of cells. The 16-bit kernel is bound by its
// instructions, so whatever is rare stays off the path from one plane to the next.
#pragma once

#include "kernels/lbm/gpu_tile.cuh"
#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

// Reads a plane ahead of its use. The mask runs one plane further ahead, since it decides whether
// cells are read at all.
template <class Tile, bool Solids>
class ColumnReader {
  static constexpr int lanes = Tile::lanes;
  using Storage = typename Tile::Storage;
  using Real = typename Storage::Real;
  using Word = typename Storage::Word;
  using Words = Pack<Word, lanes>;
  using MaskBytes = Pack<MaskByte, lanes>;
  using WordUnit = typename Tile::template Unit<Word>;
  using MaskUnit = typename Tile::template Unit<MaskByte>;

 public:
  // The first lane is at (x, y). The thread is at most one place outside the box.
  __device__ ColumnReader(const Step& step, int packs, int x, int y, PlaneRange planes)
      : ColumnReader(step, packs, step.lattice.source(0, x), step.lattice.source(1, y),
                     step.lattice.source(1, y + 1), sources(step.lattice, planes)) {
    if constexpr (Solids) read_mask(planes.begin - 1);
    read(planes.begin - 1);
  }

  // Its place in a field, in the tile's units.
  [[nodiscard]] __device__ int pack() const { return pack_; }
  [[nodiscard]] __device__ int block(int lane) const { return Solids ? blocks_[lane] : 0; }

  // Returns plane z, and moves the blocks up to it.
  __device__ std::array<Moments<Real>, lanes> take(int z) {
    std::array<Moments<Real>, lanes> cells;
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane) {
      Word words[Storage::words];
#pragma unroll
      for (int k = 0; k < Storage::words; ++k)
        words[k] = solid_ahead(lane) ? Storage::zero : ahead_[k].at[lane];
      cells[lane] = Storage::decode(words, step_.lattice.quanta);
    }
    if (Solids && (negated_ != 0 || is_beyond(z))) reflect(cells, z);
    read(z + 1);
    return cells;
  }

 private:
  // Marks a thread beyond an x face that is not periodic, whose lanes are in reverse order.
  static constexpr unsigned reversed = 1U << moment_count;

  __device__ ColumnReader(const Step& step, int packs, Source x, Source y, Source north,
                          PlaneRange planes)
      : step_(step),
        packs_(packs),
        pack_((y.index * step.lattice.cells.x + min(x.index, step.lattice.cells.x - lanes)) /
              Tile::unit_cells),
        to_north_((north.index - y.index) * step.lattice.cells.x / Tile::unit_cells),
        walls_(x.solid || y.solid ? solid_patch : (north.solid ? patch_of(0, solid_patch) : 0)),
        negated_(x.solid || y.solid ? 0 : reflection(x, y)),
        top_(step.lattice.faces[2][0] == Face::periodic ? ~0U : step.lattice.cells.z - 1),
        planes_(planes),
        state_(step.in, planes.begin),
        mask_(step.mask, planes.begin) {}

  __device__ static unsigned reflection(Source x, Source y) {
    return ((x.negated ^ y.negated) & (reversed - 1)) | (x.negated != 0 ? reversed : 0);
  }

  // Beyond a face that is not periodic, the end plane stands in for the next one.
  __device__ static PlaneRange sources(const Lattice& lattice, PlaneRange planes) {
    return {lattice.source(2, planes.begin - 1).index, lattice.source(2, planes.end).index + 1};
  }

  [[nodiscard]] __device__ int nearest(int z) const {
    return max(planes_.begin, min(z, planes_.end - 1));
  }
  [[nodiscard]] __device__ bool is_beyond(int z) const { return static_cast<unsigned>(z) > top_; }
  [[nodiscard]] __device__ bool solid_ahead(int lane) const {
    return (block(lane) & block_bit({0, 0, 1})) != 0;
  }

  __device__ void reflect(std::array<Moments<Real>, lanes>& cells, int z) const {
    const unsigned negated = negated_ ^ step_.lattice.source(2, z).negated;
#pragma unroll
    for (int lane = 0; lane < lanes; ++lane)
      cells[lane] = negate(cells[lane], solid_ahead(lane) ? 0 : negated);
    if (lanes == 2 && (negated_ & reversed) != 0) {
      const Moments<Real> first = cells[0];
      cells[0] = cells[lanes - 1];
      cells[lanes - 1] = first;
    }
  }

  __device__ void read_mask(int z) {
    const MaskUnit* mask = mask_[nearest(z)] + pack_;
    own_bytes_ = Tile::template load<MaskByte>(mask);
    north_bytes_ = Tile::template load<MaskByte>(mask + to_north_);
  }

  __device__ void read(int z) {
    bool wanted = !Solids;
    if constexpr (Solids) {
      const int walls = is_beyond(z) && step_.lattice.source(2, z).solid ? solid_patch : walls_;
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane) {
        const int patch = patch_of(own_bytes_.at[lane], north_bytes_.at[lane]);
        blocks_[lane] = raise_block(blocks_[lane], patch | walls);
        wanted = wanted || !solid_ahead(lane);
      }
      read_mask(z + 1);
    }
    const WordUnit* from = state_[nearest(z)] + pack_;
    // Pairs leave too few warps to hide the wait for memory, so the threads share out the fields of
    // the next plane and ask for them early. In FP32 that only crowds the rims out of the cache.
    if constexpr (lanes == 2) {
      const WordUnit* later =
          state_[nearest(z + 1)] + pack_ + threadIdx.x % Storage::words * packs_;
      asm volatile("prefetch.global.L2 [%0];" ::"l"(later));
    }
    if (!wanted) return;
#pragma unroll
    for (Words& words : ahead_) {
      words = Tile::template load<Word>(from);
      from += packs_;
    }
  }

  const Step& step_;
  int packs_, pack_, to_north_;
  int walls_;  // The part of each patch that lies in a face.
  unsigned negated_;
  unsigned top_;  // The last plane inside the box; all are, along a periodic z.
  PlaneRange planes_;
  RingLap<const WordUnit> state_;
  RingLap<const MaskUnit> mask_;
  MaskBytes own_bytes_{}, north_bytes_{};
  int blocks_[lanes] = {};
  Words ahead_[Storage::words] = {};
};

}  // namespace spillway::lbm
