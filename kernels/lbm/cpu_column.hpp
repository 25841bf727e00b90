// The bulk CPU kernel. A thread marches a tile along z, row by row, with vectors along x.
#pragma once

#include "kernels/lbm/cpu_rows.hpp"
#include "kernels/lbm/streaming.hpp"

namespace spillway::lbm {

// One thread's work space, sized to stay in its L2 cache.
template <class Storage, int Bytes = vector_bytes>
class CpuMarcher {
  using Real = typename Storage::Real;
  using Reals = Vector<Real, Bytes>;
  using Word = typename Reals::Word;
  using Words = typename Reals::Words;
  using Stored = typename Storage::Word;
  using Rows = SentRows<Storage, Reals>;
  static constexpr int lanes = Reals::lanes, line = Rows::line, pitch = Rows::pitch;

 public:
  [[gnu::flatten]] void march(const Step& step, CpuTile tile, PlaneRange planes) {
    step.lattice.has_mask ? march<true>(step, tile, planes) : march<false>(step, tile, planes);
    finish_writes_past_cache();
  }

 private:
  static constexpr Index cache_bytes = Index{16} << 20;

  // What a vector of columns hands on to the next plane. It moves a vector at a time, since GCC
  // copies whole structs of this size with slow string instructions.
  class Carry {
   public:
    [[nodiscard]] SPILLWAY_HD Moments<Reals> partial() const {
      return make_moments<Reals>([&](int k) { return Reals::load(partial_[k]); });
    }
    [[nodiscard]] SPILLWAY_HD Layer<Reals> rising() const {
      const auto at = [&](int k) { return Reals::load(rising_[k]); };
      return {at(0), at(1), at(2), at(3), at(4)};
    }
    SPILLWAY_HD void keep(const Moments<Reals>& m) {
      SPILLWAY_UNROLL
      for (int k = 0; k < moment_count; ++k) moment(m, k).store(partial_[k]);
    }
    SPILLWAY_HD void keep(const Layer<Reals>& l) {
      int k = 0;
      for (const Reals value : {l.sum, l.x, l.y, l.xx, l.yy}) value.store(rising_[k++]);
    }

   private:
    alignas(Reals) Real partial_[moment_count][lanes] = {};
    alignas(Reals) Real rising_[5][lanes] = {};
  };

  template <bool Solids>
  void march(const Step& step, CpuTile tile, PlaneRange planes) {
    for (int z = planes.begin - 1; z <= planes.end; ++z) {
      for (int row = -1; row <= tile.height; ++row) {
        const bool is_last = row == tile.height;
        const auto ahead =
            row_at(step, tile, is_last ? -1 : row + 1, is_last ? std::min(z + 1, planes.end) : z);
        rows_.template send<Solids>(step, tile, row, z, ahead);
        if (row < 1) {
          for (int i = 0; i < tile.width; i += line) ahead.template prefetch<1>(i);
          continue;
        }
        if constexpr (Solids) raise_blocks(step, tile, row - 1, z, planes);
        receive_row<Solids>(step, tile, row - 1, z, z > planes.begin, ahead);
      }
    }
  }

  static RowAhead<Storage> row_at(const Step& step, CpuTile tile, int row, int z) {
    const Lattice& lattice = step.lattice;
    const Index y = lattice.source(1, tile.y + row).index;
    return {step.in.plane<Stored>(lattice.source(2, z).index) + y * lattice.cells.x + tile.x,
            lattice.cells.area()};
  }

  // Moves a row's blocks up to plane z.
  void raise_blocks(const Step& step, CpuTile tile, int row, int z, PlaneRange planes) {
    if (z < planes.begin) add_patches(step, tile, row, z);
    add_patches(step, tile, row, std::min(z + 1, planes.end));
  }

  void add_patches(const Step& step, CpuTile tile, int row, int z) {
    const Lattice& lattice = step.lattice;
    const Source sz = lattice.source(2, z), north = lattice.source(1, tile.y + row + 1);
    const MaskByte* plane = step.mask.plane<MaskByte>(sz.index) + tile.x;
    const MaskByte* own = plane + Index{tile.y + row} * lattice.cells.x;
    const MaskByte* next = plane + Index{north.index} * lattice.cells.x;
    const int outside = sz.solid ? solid_patch : patch_of(0, north.solid ? solid_patch : 0);
    Word* __restrict blocks = blocks_[row];
    for (int i = 0; i < tile.width; ++i) {
      blocks[i] = raise_block<Word>(blocks[i], patch_of(own[i], next[i]) | outside);
    }
  }

  // Takes in what plane z sends to a row: that `finishes` the row below it, and begins its own.
  template <bool Solids>
  void receive_row(const Step& step, CpuTile tile, int row, int z, bool finishes,
                   RowAhead<Storage> ahead) {
    const Lattice& lattice = step.lattice;
    const Index area = lattice.cells.area(), start = Index{tile.y + row} * lattice.cells.x + tile.x;
    Stored* to = step.out.plane<Stored>(z - 1) + start;
    // Whole lines leave at once, so that the memory works while the core computes.
    const bool beyond_cache = step.out.slots * step.out.plane_bytes > cache_bytes;
    const bool streams =
        beyond_cache && std::is_same_v<Stored, Real> && lattice.cells.x % line == 0;
    const Fluid<Real> fluid = lattice.fluid<Real>();
    const float damping = lattice.damping(1, tile.y + row) + lattice.damping(2, z - 1);
    const auto from = rows_.arrivals(row);
    Words unsound{};
    for (int i = 0; i < tile.width; i += lanes) {
      if (i % line == 0) ahead.template prefetch<1>(i);
      const auto arriving = [&](int d) { return from(d, i); };
      const Words block = Solids ? Reals::load_words(blocks_[row] + i) : Words{};
      const Words wet = (block & block_bit({0, 0, -1})) == 0;
      Carry& carry = carry_[row][i / lanes];
      if (finishes && (!Solids || Reals::any(wet))) {
        Reals tau = fluid.tau, keep = fluid.keep;
        if (Solids && lattice.sponge.present) {
          Real added[lanes];
          for (int lane = 0; lane < lanes; ++lane)
            added[lane] = lattice.damping(0, tile.x + i + lane) + damping;
          damp(Reals::load(added), tau, keep);
        }
        const auto m = collide(finish_cell(carry.partial(), arriving), fluid, tau, keep);
        SPILLWAY_UNROLL
        for (int k = 0; k < moment_count; ++k)
          moment(m, k).store(written_[k] + (streams ? i % line : i));
        unsound |= ~is_sound(m) & wet;
      }
      if (finishes && streams && (i + lanes) % line == 0) stream_line(to + i + lanes - line, area);
      begin<Solids>(carry, arriving, block, row, i);
    }
    if (finishes && !streams) write_row(lattice, tile.width, to, beyond_cache);
    if (finishes && (Reals::any(unsound) || !std::is_same_v<Stored, Real>))
      check_row<Solids>(step, tile.width, row, z - 1, start);
  }

  template <bool Solids, class Arriving>
  SPILLWAY_HD void begin(Carry& carry, const Arriving& arriving, Words block, int row,
                         int i) const {
    const Moments<Reals> open = begin_cell(carry.rising(), arriving);
    carry.keep(open);
    carry.keep(rising_layer<Reals>(arriving));
    const Words walled = ((block & link_bits) != 0) & ((block & block_bit({0, 0, 0})) == 0);
    if (!Solids || !Reals::any(walled)) return;
    const Moments<Reals> bounced = bounce_back(open, [&](int d) {
      return Reals::select((block & block_bit(direction(d))) != 0, rows_.departures(row, d, i),
                           0.0F);
    });
    // Adding zeros would turn -0 into 0 in the open lanes, which the GPU leaves alone.
    carry.keep(make_moments<Reals>(
        [&](int k) { return Reals::select(walled, moment(bounced, k), moment(open, k)); }));
  }

  SPILLWAY_HD void stream_line(Stored* to, Index area) const {
    SPILLWAY_UNROLL
    for (int i = 0; i < moment_count * line; i += lanes) {
      Reals::load(written_[i / line] + i % line)
          .store_past_cache(reinterpret_cast<Real*>(to) + i / line * area + i % line);
    }
  }

  // What a solid cell gets does not matter.
  void write_row(const Lattice& lattice, int width, Stored* to, bool beyond_cache) {
    const Index area = lattice.cells.area();
    if constexpr (std::is_same_v<Stored, Real>) {
      for (int k = 0; k < moment_count; ++k) {
        if (beyond_cache) {
          write_past_cache(written_[k], width, to + k * area);
        } else {
          std::copy_n(written_[k], width, to + k * area);
        }
      }
    } else {
#pragma omp simd
      for (int i = 0; i < width; ++i) {
        const auto m = make_moments<Real>([&](int k) { return written_[k][i]; });
        fits_[i] = store_cell<Storage>(m, to + i, area, lattice.quanta);
      }
    }
  }

  // Reports the cells of a written row that have diverged, or do not fit.
  template <bool Solids>
  void check_row(const Step& step, int width, int row, int z, Index start) const {
    const Stored* densities = step.out.plane<Stored>(z) + start;
    for (int i = 0; i < width; ++i) {
      const bool is_good = std::is_same_v<Stored, Real>
                               ? is_sound(Moments<Real>{Real(densities[i])})
                               : fits_[i] != 0;
      if (!is_good && (!Solids || (blocks_[row][i] & block_bit({0, 0, -1})) == 0))
        step.fault.report(step.lattice.cells, z, start + i);
    }
  }

  Rows rows_;
  Carry carry_[CpuTile::max_height][CpuTile::max_width / lanes] = {};
  alignas(64) Real written_[moment_count][pitch] = {};
  alignas(64) Word blocks_[CpuTile::max_height][pitch] = {};
  alignas(64) Word fits_[pitch] = {};
};

// The same for FP32 with vectors of 64 bytes. Only for a processor that has them.
void march_with_avx512(const Step& step, CpuTile tile, PlaneRange planes);

}  // namespace spillway::lbm
