// The bulk CPU kernel. A thread marches a tile along z, row by row, with vectors along x.
#pragma once

#include <algorithm>

#include "kernels/common/simd.hpp"
#include "kernels/lbm/lattice.hpp"
#include "kernels/lbm/streaming.hpp"

namespace spillway::lbm {

struct CpuTile {
  static constexpr int max_width = 512, max_height = 16;
  int x, y, width, height;
};

// One thread's work space, sized to stay in its L2 cache. Rows are copied in and out whole: the ten
// fields of a cell often lie a power of two apart, and would evict each other if used in place.
template <class Storage>
class CpuMarcher {
  using Real = typename Storage::Real;
  using Reals = Vector<Real>;
  using Word = typename Reals::Word;
  using Words = typename Reals::Words;
  using Stored = typename Storage::Word;
  static constexpr int lanes = Reals::lanes;
  static constexpr bool is_packed = Storage::words != moment_count;

 public:
  template <bool Solids>
  void march(const Step& step, CpuTile tile, PlaneRange planes) {
    for (int z = planes.begin - 1; z <= planes.end; ++z) {
      for (int row = -1; row <= tile.height; ++row) {
        read_row<Solids>(step, tile, tile.y + row, z);
        const bool next_plane = row == tile.height && z < planes.end;
        send_row(tile.width, sent_[(row + 1) % 3],
                 row_at(step, tile, next_plane ? -1 : std::min(row + 1, tile.height),
                        next_plane ? z + 1 : z));
        if (row < 1) continue;
        const int done = row - 1;
        if constexpr (Solids) raise_blocks(step, tile, done, z, planes);
        if (z > planes.begin) finish_row<Solids>(step, tile, done, z - 1);
        if (z < planes.end) begin_row<Solids>(tile.width, done);
      }
    }
    finish_writes_past_cache();
  }

 private:
  // Column i of a tile is at index i + 1 of the rows that have a rim.
  static constexpr int pitch = CpuTile::max_width + 2 * lanes;
  static constexpr Index cache_bytes = Index{16} << 20;
  using SentRow = Real[directions][pitch];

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
  void read_row(const Step& step, CpuTile tile, int y, int z) {
    const Lattice& lattice = step.lattice;
    const Source sy = lattice.source(1, y), sz = lattice.source(2, z);
    const Source west = lattice.source(0, tile.x - 1),
                 east = lattice.source(0, tile.x + tile.width);
    const Index start = Index{sy.index} * lattice.cells.x;
    const Stored* from = step.in.plane<Stored>(sz.index) + start;
    const Index area = lattice.cells.area();
    const int last = tile.width + 1;
    const auto read_cell = [&](int column, int x, unsigned negated) {
      const auto m = negate(load_cell<Storage>(from + x, area, lattice.quanta), negated);
      SPILLWAY_UNROLL
      for (int k = 0; k < moment_count; ++k) read_[k][column] = moment(m, k);
    };
    read_cell(0, west.index, west.negated);
    if constexpr (is_packed) {
#pragma omp simd
      for (int i = 0; i < tile.width; ++i) read_cell(i + 1, tile.x + i, 0);
    } else {
      for (int k = 0; k < moment_count; ++k)
        std::copy_n(from + k * area + tile.x, tile.width, read_[k] + 1);
    }
    read_cell(last, east.index, east.negated);
    for (int k = 0; k < moment_count; ++k) {
      if (((sy.negated ^ sz.negated) >> k & 1) != 0)
        std::transform(read_[k], read_[k] + last + 1, read_[k], std::negate());
    }
    if constexpr (Solids) {
      const MaskByte* mask = step.mask.plane<MaskByte>(sz.index) + start;
      const int outside = sy.solid || sz.solid ? own_bit : 0;
      bytes_[0] = west.solid ? own_bit : mask[west.index] | outside;
      for (int i = 0; i < tile.width; ++i) bytes_[i + 1] = mask[tile.x + i] | outside;
      bytes_[last] = east.solid ? own_bit : mask[east.index] | outside;
      for (int i = 0; i <= last; i += lanes) {
        const Words solid = (Reals::load_words(bytes_ + i) & own_bit) != 0;
        if (!Reals::any(solid)) continue;
        for (Real* row : read_) Reals::select(solid, 0.0F, Reals::load(row + i)).store(row + i);
      }
    }
  }

  // The ten fields of a row that is needed soon. Fetching them a little at each turn of a loop lets
  // the memory work while the core computes.
  struct RowAhead {
    const Stored* start;
    Index area;

    SPILLWAY_HD void prefetch(int i) const {
      constexpr int line = 64 / sizeof(Stored);
      SPILLWAY_UNROLL
      for (int k = 0; k < Storage::words; k += line / lanes) {
        const int field = std::min(k + i % line / lanes, Storage::words - 1);
        __builtin_prefetch(start + field * area + i / line * line, 0, 1);
      }
    }
  };

  static RowAhead row_at(const Step& step, CpuTile tile, int row, int z) {
    const Lattice& lattice = step.lattice;
    const Index y = lattice.source(1, tile.y + row).index;
    return {step.in.plane<Stored>(lattice.source(2, z).index) + y * lattice.cells.x + tile.x,
            lattice.cells.area()};
  }

  void send_row(int width, SentRow& sent, RowAhead ahead) const {
    for (int i = 0; i < width + 2; i += lanes) {
      ahead.prefetch(i);
      const Populations<Reals> p =
          rebuild(make_moments<Reals>([&](int k) { return Reals::load(read_[k] + i); }));
      SPILLWAY_UNROLL
      for (int d = 0; d < directions; ++d) p.f[d].store(sent[d] + i);
    }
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

  // What the three newest rows send to the cells from column i on, in the middle one.
  [[nodiscard]] auto arrivals(int row) const {
    return [south = &sent_[row % 3], middle = &sent_[(row + 1) % 3], north = &sent_[(row + 2) % 3]](
               int d, int i) __attribute__((always_inline)) {
      const Direction c = direction(d);
      const SentRow* from = c.y > 0 ? south : (c.y < 0 ? north : middle);
      return Reals::load((*from)[d] + i + 1 - c.x);
    };
  }

  template <bool Solids>
  void finish_row(const Step& step, CpuTile tile, int row, int z) {
    const Lattice& lattice = step.lattice;
    const Fluid<Real> fluid = lattice.fluid<Real>();
    const float damping = lattice.damping(1, tile.y + row) + lattice.damping(2, z);
    const auto from = arrivals(row);
    Words unsound{};
    for (int i = 0; i < tile.width; i += lanes) {
      Words wet = ~Words{};
      if constexpr (Solids) {
        wet = (Reals::load_words(blocks_[row] + i) & block_bit({0, 0, -1})) == 0;
        if (!Reals::any(wet)) continue;
      }
      const auto arriving = [&](int d) { return from(d, i); };
      const auto streamed = finish_cell(carry_[row][i / lanes].partial(), arriving);
      Reals tau = fluid.tau, keep = fluid.keep;
      if (Solids && lattice.sponge.present) {
        Real added[lanes];
        for (int lane = 0; lane < lanes; ++lane)
          added[lane] = lattice.damping(0, tile.x + i + lane) + damping;
        damp(Reals::load(added), tau, keep);
      }
      const auto m = collide(streamed, fluid, tau, keep);
      SPILLWAY_UNROLL
      for (int k = 0; k < moment_count; ++k) moment(m, k).store(written_[k] + i);
      unsound |= ~is_sound(m) & wet;
    }
    write_row<Solids>(step, tile, row, z, Reals::any(unsound));
  }

  // Cell by cell if the cells must be packed, or one of them may have to be reported.
  template <bool Solids>
  void write_row(const Step& step, CpuTile tile, int row, int z, bool suspect) {
    const Extent cells = step.lattice.cells;
    const Index start = Index{tile.y + row} * cells.x + tile.x;
    Stored* to = step.out.plane<Stored>(z) + start;
    if (is_packed || suspect) {
      for (int i = 0; i < tile.width; ++i) {
        if (Solids && (blocks_[row][i] & block_bit({0, 0, -1})) != 0) continue;
        const auto m = make_moments<Real>([&](int k) { return written_[k][i]; });
        if (!store_cell<Storage>(m, to + i, cells.area(), step.lattice.quanta))
          step.fault.report(cells, z, start + i);
      }
    } else if constexpr (!is_packed) {
      const bool beyond_cache = step.out.slots * step.out.plane_bytes > cache_bytes;
      for (const Real* field : written_) {
        if (beyond_cache) {
          write_past_cache(field, tile.width, to);
        } else {
          std::copy_n(field, tile.width, to);
        }
        to += cells.area();
      }
    }
  }

  template <bool Solids>
  void begin_row(int width, int row) {
    const auto from = arrivals(row);
    const SentRow& own = sent_[(row + 1) % 3];
    for (int i = 0; i < width; i += lanes) {
      Carry& carry = carry_[row][i / lanes];
      const auto arriving = [&](int d) { return from(d, i); };
      const Moments<Reals> open = begin_cell(carry.rising(), arriving);
      carry.keep(open);
      carry.keep(rising_layer<Reals>(arriving));
      if constexpr (Solids) {
        const Words block = Reals::load_words(blocks_[row] + i);
        const Words walled = ((block & link_bits) != 0) & ((block & block_bit({0, 0, 0})) == 0);
        if (!Reals::any(walled)) continue;
        const Moments<Reals> bounced = bounce_back(open, [&](int d) {
          return Reals::select((block & block_bit(direction(d))) != 0, Reals::load(own[d] + i + 1),
                               0.0F);
        });
        // Adding zeros would turn -0 into 0 in the open lanes, which the GPU leaves alone.
        carry.keep(make_moments<Reals>(
            [&](int k) { return Reals::select(walled, moment(bounced, k), moment(open, k)); }));
      }
    }
  }

  Carry carry_[CpuTile::max_height][CpuTile::max_width / lanes] = {};
  alignas(Reals) SentRow sent_[3] = {};
  alignas(Reals) Real read_[moment_count][pitch] = {};
  alignas(Reals) Real written_[moment_count][pitch] = {};
  alignas(Words) Word bytes_[pitch] = {};
  alignas(Words) Word blocks_[CpuTile::max_height][pitch] = {};
};

}  // namespace spillway::lbm
