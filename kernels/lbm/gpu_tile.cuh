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

// A thread takes `Lanes` columns side by side along x. With two, it spends half as many
// instructions on addresses and transfers; but rows must then have an even length.
//
// On a `Wide` plane a tile's neighbours start long after it. Its results then leave the cache
// first, so that its rim stays there for them.
template <class Stored, int Width, int Height, int Lanes, int BlocksPerProcessor, bool Wide = false>
struct Tile {
  using Storage = Stored;
  using Real = typename Storage::Real;
  using Words = Pack<typename Storage::Word, Lanes>;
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

  __device__ static void store(Words* to, Words words) {
    if constexpr (Wide) {
      asm volatile("st.global.cs.b32 [%0], %1;" ::"l"(to), "r"(std::bit_cast<unsigned>(words))
                   : "memory");
    } else {
      *to = words;
    }
  }
};

}  // namespace spillway::lbm
