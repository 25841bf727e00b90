// Brings the planes of one input into shared memory, ahead of their use. Samples beyond a face are
// filled in there, so the level itself knows no faces.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/pde/gpu_level.cuh"

namespace spillway::pde {

// A block has `Columns` x `Rows` threads, and asks for planes `Ahead` of their first use.
template <class OwnLevel, int Columns, int Rows, int Ahead>
struct Tile {
  using Level = OwnLevel;
  static constexpr int columns = Columns, rows = Rows, ahead = Ahead, threads = Columns * Rows;

  const Launch& launch;
  typename Level::Pack* shared;
  Column<Level, Columns * Level::lanes, Rows> column;
};

// Each method takes the plane z that the block updates. A thread copies a share of the tile's
// packs. Beyond a closed face along x the order of the cells is reversed, so those are copied one
// by one.
template <class Tile, class Input>
class Feed {
  using Level = typename Tile::Level;
  using Real = typename Level::Real;
  using Pack = typename Level::Pack;

 public:
  SPILLWAY_HD explicit Feed(const Tile& tile) {
    SPILLWAY_UNROLL
    for (int i = 0; i < pack_share; ++i) pack_sources_[i] = source_of(pack_spot(tile, i));
    SPILLWAY_UNROLL
    for (int i = 0; i != cell_share; ++i) cell_sources_[i] = source_of(cell_spot(tile, i));
  }

  // Asks for the newest plane that z reads, into the slot that was last read before this turn.
  SPILLWAY_HD void request(const Tile& tile, int z) {
    constexpr Window window = Input::window();
    constexpr Bounds bounds = Input::bounds();
    slot_ = slot_ + 1 == window.depth ? 0 : slot_ + 1;
    if (!is_read(tile, z)) return;
    const Real* plane = plane_of<Level>(tile.launch, Input::ring, Input::component,
                                        bounds.z.stored_image(z + window.newest));
    Pack* packs = in_slot(tile, 0);
    SPILLWAY_UNROLL
    for (int i = 0; i < pack_share; ++i) {
      if (pack_sources_[i] != unused)
        start_copy(packs + pack_spot(tile, i).place, plane + pack_sources_[i]);
    }
    SPILLWAY_UNROLL
    for (int i = 0; i != cell_share; ++i) {
      if (cell_sources_[i] != unused)
        start_copy(reinterpret_cast<Real*>(packs) + cell_spot(tile, i).place,
                   plane + cell_sources_[i]);
    }
  }

  // Applies fixed faces to this thread's share of the newest plane, once that has come.
  SPILLWAY_HD void mirror(const Tile& tile, int z) const {
    constexpr Window window = Input::window();
    constexpr Bounds bounds = Input::bounds();
    if (!is_read(tile, z)) return;
    z += window.newest;
    Pack* packs = in_slot(tile, Tile::ahead - 1);
    const double time = tile.launch.times[0];
    const bool is_end = bounds.z.is_beyond_fixed(z);
    if (is_end || bounds.y.is_beyond_fixed(tile.column.y - window.south) ||
        bounds.y.is_beyond_fixed(tile.column.y + Tile::rows - 1 + window.north)) {
      SPILLWAY_UNROLL
      for (int i = 0; i < pack_share; ++i) {
        const Spot spot = pack_spot(tile, i);
        if (pack_sources_[i] == unused || !(is_end || bounds.y.is_beyond_fixed(spot.y))) continue;
        SPILLWAY_KEEP_LOOP
        for (int l = 0; l < lanes; ++l) {
          Real& value = packs[spot.place].lane[l];
          value = mirrored<Input>(value, spot.x + l, spot.y, z, time);
        }
      }
    }
    SPILLWAY_UNROLL
    for (int i = 0; i != cell_share; ++i) {
      if (cell_sources_[i] == unused) continue;
      const Spot spot = cell_spot(tile, i);
      Real& value = reinterpret_cast<Real*>(packs)[spot.place];
      value = mirrored<Input>(value, spot.x, spot.y, z, time);
    }
  }

  template <int Packs, int Dy, int Dz>
  SPILLWAY_HD Pack pack(const Tile& tile) const {
    constexpr Window window = Input::window();
    if constexpr (Dz < window.kept) {
      return past_[Dz - window.oldest];
    } else {
      const int thread = static_cast<int>(threadIdx.x);
      const int own = (thread / Tile::columns + window.south) * window.pitch +
                      thread % Tile::columns + window.left;
      return in_slot(tile, Tile::ahead + window.newest - Dz)[own + Dy * window.pitch + Packs];
    }
  }

  // Keeps the thread's own pack of the plane that now leaves shared memory.
  SPILLWAY_HD void remember(const Tile& tile) {
    if constexpr (remembered > 0) {
      SPILLWAY_UNROLL
      for (int k = 0; k + 1 < remembered; ++k) past_[k] = past_[k + 1];
      past_[remembered - 1] = pack<0, 0, Input::window().kept>(tile);
    }
  }

 private:
  static constexpr int lanes = Level::lanes;
  static constexpr unsigned unused = ~0U;
  static constexpr int remembered = Input::window().kept - Input::window().oldest;
  static constexpr int height = Input::window().packs / Input::window().pitch;
  // The cells of a row that lie beyond closed faces.
  static constexpr int ghosts =
      Input::bounds().x.is_periodic() ? 0 : Input::most_dx - Input::least_dx;
  static constexpr int pack_share = divide_up(Input::window().packs, Tile::threads);
  static constexpr int cell_share = divide_up(height * ghosts, Tile::threads);

  // A pack or a cell that this thread may copy.
  struct Spot {
    int place;  // In a plane of the queue.
    int x, y;
    bool is_in_tile;
  };

  SPILLWAY_HD static Spot pack_spot(const Tile& tile, int i) {
    constexpr Window window = Input::window();
    constexpr Bounds bounds = Input::bounds();
    const unsigned pack = threadIdx.x + i * Tile::threads;
    const int x = tile.column.x + (static_cast<int>(pack % window.pitch) - window.left) * lanes;
    return {static_cast<int>(pack), x,
            tile.column.y + static_cast<int>(pack / window.pitch) - window.south,
            pack < window.packs && x < Level::nx + window.right * lanes && !bounds.x.is_beyond(x)};
  }

  // These fall to the last threads, which have the fewest packs.
  SPILLWAY_HD static Spot cell_spot(const Tile& tile, int i) {
    constexpr Window window = Input::window();
    constexpr unsigned per_row = ghosts > 0 ? ghosts : 1;
    const unsigned cell = (i + 1) * Tile::threads - 1 - threadIdx.x;
    const int row = static_cast<int>(cell / per_row);
    const int offset = static_cast<int>(cell % per_row) + Input::least_dx;
    const int x = offset < 0 ? offset : Level::nx + offset;
    const int column = x - tile.column.x + window.left * lanes;
    return {row * window.pitch * lanes + column, x, tile.column.y + row - window.south,
            row < height && column >= 0 && column < window.pitch * lanes};
  }

  // A cell of the plane.
  SPILLWAY_HD static unsigned source_of(const Spot& spot) {
    constexpr Bounds bounds = Input::bounds();
    if (!spot.is_in_tile || spot.y >= Level::ny + Input::window().north) return unused;
    return bounds.y.image(spot.y) * Level::nx + bounds.x.image(spot.x);
  }

  SPILLWAY_HD static bool is_read(const Tile& tile, int z) {
    constexpr Window window = Input::window();
    return z + window.newest - window.oldest >= tile.column.begin && z < tile.column.end;
  }

  // The plane that was asked for so many requests before the last.
  SPILLWAY_HD Pack* in_slot(const Tile& tile, int age) const {
    constexpr Window window = Input::window();
    return tile.shared + window.first_pack +
           (slot_ < age ? slot_ - age + window.depth : slot_ - age) * window.packs;
  }

  int slot_ = 0;
  unsigned pack_sources_[pack_share], cell_sources_[cell_share > 0 ? cell_share : 1];
  Pack past_[remembered > 0 ? remembered : 1] = {};
};

}  // namespace spillway::pde
