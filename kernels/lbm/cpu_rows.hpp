// The first half of the bulk CPU kernel: it reads a tile's rows, and keeps the populations that the
// newest three of them send.
#pragma once

#include <algorithm>

#include "kernels/common/simd.hpp"
#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

struct CpuTile {
  static constexpr int max_width = 512, max_height = 16;
  static constexpr int width_unit = 16;  // Tiles start on a cache line of the row.
  int x, y, width, height;
};

// A row that is needed soon. Fetching a little of it at each turn of a loop lets the memory work
// while the core computes.
template <class Storage>
struct RowAhead {
  const typename Storage::Word* start;
  Index area;

  // One half of the fields, for the cache line that starts at column i.
  template <int Half>
  SPILLWAY_HD void prefetch(int i) const {
    SPILLWAY_UNROLL
    for (int k = Half; k < Storage::words; k += 2) __builtin_prefetch(start + k * area + i, 0, 1);
  }
};

template <class Storage, class Reals>
class SentRows {
  using Real = typename Storage::Real;
  using Stored = typename Storage::Word;

 public:
  static constexpr int line = 64 / sizeof(Real), pitch = CpuTile::max_width + 3 * line;

  // `row` counts from the tile's first, and may be one beyond it at either end.
  template <bool Solids>
  void send(const Step& step, CpuTile tile, int row, int z, RowAhead<Storage> ahead) {
    const Lattice& lattice = step.lattice;
    const Source y = lattice.source(1, tile.y + row), plane = lattice.source(2, z);
    const Index start = Index{y.index} * lattice.cells.x;
    const Row source{step.in.plane<Stored>(plane.index) + start,
                     Solids ? step.mask.plane<MaskByte>(plane.index) + start : nullptr,
                     y.negated ^ plane.negated, y.solid || plane.solid};
    Sent& sent = sent_[(row + 1) % 3];
    const auto [fields, stride] = fields_of(lattice, tile, source);
    if constexpr (Solids) {
      for (int i = 0; i < tile.width; ++i)
        solid_[i] = source.solid ? own_bit : source.mask[tile.x + i];
    }
    for (int i = 0; i < tile.width; i += Reals::lanes) {
      if (i % line == 0) ahead.template prefetch<0>(i);
      const auto solid = (Reals::load_words(solid_ + i) & own_bit) != 0;
      const Populations<Reals> p = rebuild(make_moments<Reals>([&](int k) {
        const Reals value = Reals::load(fields + k * stride + i);
        return Solids ? Reals::select(solid, 0.0F, value) : value;
      }));
      SPILLWAY_UNROLL
      for (int d = 0; d < directions; ++d) p.f[d].store(sent[d] + line + i);
    }
    send_rims(lattice, tile, source, sent);
  }

  // `arrivals(row)(d, i)` reaches columns i on of a row, once the one after it has been sent.
  [[nodiscard]] auto arrivals(int row) const {
    return [south = &sent_[row % 3], middle = &sent_[(row + 1) % 3], north = &sent_[(row + 2) % 3]](
               int d, int i) __attribute__((always_inline)) {
      const Direction c = direction(d);
      const Sent* from = c.y > 0 ? south : (c.y < 0 ? north : middle);
      return Reals::load((*from)[d] + line + i - c.x);
    };
  }

  // What those columns sent themselves.
  [[nodiscard]] SPILLWAY_HD Reals departures(int row, int d, int i) const {
    return Reals::load(sent_[(row + 1) % 3][d] + line + i);
  }

 private:
  using Sent = Real[directions][pitch];  // Column i is at `line` + i.

  struct Row {
    const Stored* words;
    const MaskByte* mask;  // Null if nothing is solid.
    unsigned negated;
    bool solid;
  };

  // The row's first field, and the distance to the next: in place, unless it needs converting or
  // its last vector would reach beyond it.
  std::pair<const Real*, Index> fields_of(const Lattice& lattice, CpuTile tile, const Row& row) {
    const Index area = lattice.cells.area();
    if constexpr (std::is_same_v<Stored, Real>) {
      if (row.negated == 0 && tile.width % Reals::lanes == 0) return {row.words + tile.x, area};
    }
#pragma omp simd
    for (int i = 0; i < tile.width; ++i) {
      const auto m =
          negate(load_cell<Storage>(row.words + tile.x + i, area, lattice.quanta), row.negated);
      SPILLWAY_UNROLL
      for (int k = 0; k < moment_count; ++k) staged_[k][i] = moment(m, k);
    }
    return {staged_[0], pitch};
  }

  void send_rims(const Lattice& lattice, CpuTile tile, const Row& row, Sent& sent) const {
    const auto send = [&](int column, int inwards) __attribute__((always_inline)) {
      const Source x = lattice.source(0, tile.x + column);
      Moments<Real> m{};
      if (row.mask == nullptr || !(row.solid || x.solid || (row.mask[x.index] & own_bit) != 0)) {
        m = load_cell<Storage>(row.words + x.index, lattice.cells.area(), lattice.quanta);
        if (row.negated != x.negated) m = negate(m, row.negated ^ x.negated);
      }
      const Populations<Real> p = rebuild(m);
      SPILLWAY_UNROLL
      for (int d = 0; d < links; ++d) {
        if (direction(d).x == inwards) sent[d][line + column] = p.f[d];
      }
    };
    send(-1, 1);
    send(tile.width, -1);
  }

  alignas(64) Sent sent_[3] = {};
  alignas(64) Real staged_[moment_count][pitch] = {};
  alignas(64) typename Reals::Word solid_[pitch] = {};
};

}  // namespace spillway::lbm
