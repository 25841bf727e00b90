// The shape of a block of the bulk kernel.
#pragma once

#include <bit>

#include "kernels/lbm/d3q19.hpp"

namespace spillway::lbm {

// Values that move in one instruction.
template <class Value, int Count>
struct alignas(Count * sizeof(Value)) Pack {
  Value at[Count];
};

enum class Rows : std::uint8_t {
  aligned,
  // A tile's neighbours start long after it. Its results then leave the cache first, so that its
  // rim stays there for them.
  wide,
  // Of odd length. Pairs may then have to move a cell at a time, and all tiles but the first start
  // a cell early, so that a pair ends where the row does. Both store the same values in the cells
  // that they share.
  ragged,
};

// A thread takes `Lanes` columns side by side along x. With two, it spends half as many
// instructions on addresses and transfers.
template <class Stored, int Width, int Height, int Lanes, int BlocksPerProcessor,
          Rows Kind = Rows::aligned>
struct Tile {
  using Storage = Stored;
  using Real = typename Storage::Real;
  using Word = typename Storage::Word;
  using Words = Pack<Word, Lanes>;
  static constexpr bool is_ragged = Kind == Rows::ragged;
  static constexpr int width = Width, height = Height, lanes = Lanes;

  static constexpr int blocks_per_processor = BlocksPerProcessor;

  // These count threads. All but `across` include a rim of one.
  static constexpr int across = Width / Lanes, pitch = across + 2, rows = Height + 2;
  static constexpr int threads = round_up(pitch * rows, 32);

  // Thread t's place in the tile. Whole warps take aligned runs of a row, so their loads and stores
  // fill whole cache lines. The next threads take the west and east rims, and any that are left
  // idle in a further row.
  __device__ static int2 place(int t) {
    if (t < across * rows) return {t % across + 1, t / across};
    if (t >= pitch * rows) return {t - pitch * rows, rows};
    const int rim = t - across * rows;
    return {rim % 2 * (across + 1), rim / 2};
  }

  // The same for all threads of a warp.
  __device__ static bool is_rim(int2 place) {
    static_assert(across % 32 == 0);
    return place.x < 1 || place.x > across || place.y < 1 || place.y > Height;
  }

  // A ragged row's first tile must not see its end.
  static bool suits(int row) {
    return is_ragged ? row % 2 == 1 && row > Width + 2 : row % Lanes == 0;
  }

  // What the kernel counts cells in, when it moves values of this type.
  template <class Value>
  using Unit = std::conditional_t<is_ragged, Value, Pack<Value, Lanes>>;
  static constexpr int unit_cells = is_ragged ? 1 : Lanes;

  template <class Value>
  __device__ static Pack<Value, Lanes> load(const Unit<Value>* from) {
    if constexpr (is_ragged) {
      return {{from[0], from[1]}};
    } else if constexpr (std::is_same_v<Value, Word>) {  // Past the first-level cache.
      using Bits = std::conditional_t<sizeof(Words) == 4, unsigned, uint2>;
      return std::bit_cast<Words>(__ldcg(reinterpret_cast<const Bits*>(from)));
    } else {
      return *from;
    }
  }

  __device__ static void store(Unit<Word>* to, Words words) {
    if constexpr (is_ragged) {
      if (reinterpret_cast<std::uintptr_t>(to) % sizeof(Words) == 0) {
        *reinterpret_cast<Words*>(to) = words;
      } else {
        to[0] = words.at[0], to[1] = words.at[1];
      }
    } else if constexpr (Kind == Rows::wide) {
      asm volatile("st.global.cs.b32 [%0], %1;" ::"l"(to), "r"(std::bit_cast<unsigned>(words))
                   : "memory");
    } else {
      *to = words;
    }
  }
};

}  // namespace spillway::lbm
