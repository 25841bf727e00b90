// The bulk GPU kernel. A block marches a tile with a one-cell rim along z, one thread per column.
// Streaming in x and y goes through shared memory, streaming in z through registers.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/common/marches.hpp"
#include "kernels/lbm/streaming.hpp"
#include "kernels/lbm/stretch.hpp"

namespace spillway::lbm {

template <class Stored, int Width, int Height>
struct Tile {
  using Storage = Stored;
  using Real = typename Storage::Real;
  static constexpr int width = Width, height = Height;
  static constexpr int pitch = Width + 2, rows = Height + 2, columns = pitch * rows;
  static constexpr int threads = round_up(columns, 32);
  // Two buffers, so that one barrier per plane is enough.
  static constexpr int shared_bytes = 2 * sideways_links * columns * int{sizeof(Real)};
  // This leaves each thread 64 registers, or 128 in FP64.
  static constexpr int blocks_per_processor = 4096 / int{sizeof(Real)} / threads;

  // Thread t's place in the tile, rim included. Whole warps take aligned runs of a row, so their
  // loads and stores fill whole cache lines; the last threads take the west and east rims.
  __device__ static int2 place(int t) {
    if (t < Width * rows) return {t % Width + 1, t / Width};
    const int rim = t - Width * rows;
    return {rim % 2 * (Width + 1), rim / 2};
  }
};

struct MarchLaunch {
  Step step;
  Marches marches;
  int tiles_along_x;
};

// Reads one column of cells upwards, a plane ahead of its use. The mask runs one plane further
// ahead, since it decides whether a cell is read at all.
template <class Storage, bool Solids>
class ColumnReader {
  using Real = typename Storage::Real;
  using Word = typename Storage::Word;

 public:
  __device__ ColumnReader(const Step& step, int x, int y, bool idle, PlaneRange planes)
      : step_(step), last_(planes.end), idle_(idle) {
    const Lattice& lattice = step.lattice;
    const Source sx = lattice.source(0, x), sy = lattice.source(1, y);
    cell_ = sy.index * lattice.cells.x + sx.index;
    const int first = Solids ? lattice.source(2, planes.begin - 1).index : planes.begin - 1;
    slot_ = step.in.slot_of(first);
    if constexpr (Solids) {
      const Source north = lattice.source(1, y + 1);
      north_ = north.solid ? -1 : north.index * lattice.cells.x + sx.index;
      idle_ = idle || sx.solid || sy.solid;
      negated_ = sx.negated ^ sy.negated;
      mask_slot_ = step.mask.slot_of(first);
      read_mask(planes.begin - 1);
    }
    read(planes.begin - 1);
  }

  [[nodiscard]] __device__ int cell() const { return cell_; }
  [[nodiscard]] __device__ int block() const { return block_; }

  // Returns plane z, and moves the block up to it.
  __device__ Moments<Real> take(int z) {
    Moments<Real> m = Storage::decode(ahead_, step_.lattice.quanta);
    if constexpr (Solids) {
      const unsigned negated = negated_ ^ step_.lattice.source(2, z).negated;
      if (negated != 0 && !solid_ahead()) m = negate(m, negated);
    }
    if (z < last_) {
      read(z + 1);
    } else {
      block_ = raise_block(block_, 0);
    }
    return m;
  }

 private:
  [[nodiscard]] __device__ bool solid_ahead() const { return (block_ & block_bit({0, 0, 1})) != 0; }

  // Beyond a face that is not periodic, the end plane stands in for the next one.
  [[nodiscard]] __device__ bool moves_on(int z) const {
    const Lattice& lattice = step_.lattice;
    return !Solids || lattice.faces[2][0] == Face::periodic || (z >= 0 && z + 1 < lattice.cells.z);
  }

  __device__ void read_mask(int z) {
    own_byte_ = north_byte_ = solid_patch;
    if (!idle_ && !step_.lattice.source(2, z).solid) {
      const MaskByte* mask = step_.mask.template slot<MaskByte>(mask_slot_);
      own_byte_ = __ldg(mask + cell_);
      if (north_ >= 0) north_byte_ = __ldg(mask + north_);
    }
    if (moves_on(z)) mask_slot_ = step_.mask.slot_after(mask_slot_);
  }

  __device__ void read(int z) {
    if constexpr (Solids) {
      block_ = raise_block(block_, patch_of(own_byte_, north_byte_));
      if (z < last_) read_mask(z + 1);
    }
    const auto area = static_cast<unsigned>(step_.lattice.cells.area());
    const Word* from = step_.in.template slot<Word>(slot_) + cell_;
    const bool skip = Solids ? solid_ahead() : idle_;
#pragma unroll
    for (unsigned k = 0; k < Storage::words; ++k)
      ahead_[k] = skip ? Storage::zero : __ldcg(from + k * area);
    if (moves_on(z)) slot_ = step_.in.slot_after(slot_);
  }

  const Step& step_;
  int last_;
  bool idle_;
  int cell_ = 0, north_ = 0, slot_ = 0, mask_slot_ = 0;
  int own_byte_ = 0, north_byte_ = 0, block_ = 0;
  unsigned negated_ = 0;
  Word ahead_[Storage::words];
};

// `corner` is the tile's first cell.
template <class Tile, bool Solids>
__device__ __forceinline__ void march_planes(const Step& step, int2 corner, PlaneRange planes) {
  using Storage = typename Tile::Storage;
  using Real = typename Tile::Real;
  extern __shared__ __align__(8) unsigned char shared[];
  Real* sent = reinterpret_cast<Real*>(shared);  // [buffer][link][column]
  const Lattice& lattice = step.lattice;
  const Extent cells = lattice.cells;
  const int2 place = Tile::place(static_cast<int>(threadIdx.x));
  const int x = corner.x + place.x - 1, y = corner.y + place.y - 1;
  const bool in_tile = place.y < Tile::rows;
  const bool owner = place.x >= 1 && place.x <= Tile::width && place.y >= 1 &&
                     place.y <= Tile::height && x < cells.x && y < cells.y;
  int out_slot = step.out.slot_of(planes.begin);

  ColumnReader<Storage, Solids> column(step, x, y, !in_tile || x > cells.x || y > cells.y, planes);
  Moments<Real> partial{};
  Layer<Real> rising{};
  for (int z = planes.begin - 1; z <= planes.end; ++z) {
    const Populations<Real> own = rebuild(column.take(z));
    Real* mine = sent + (z & 1) * sideways_links * Tile::columns + place.y * Tile::pitch + place.x;
    if (in_tile) {
#pragma unroll
      for (int i = 0; i < sideways_links; ++i) mine[i * Tile::columns] = own.f[i];
    }
    __syncthreads();
    if (!owner) continue;

    const auto arriving = [&](int i) {
      const Direction c = direction(i);
      return i < sideways_links ? mine[i * Tile::columns - c.x - c.y * Tile::pitch] : own.f[i];
    };
    const int block = Solids ? column.block() : 0;
    if (z > planes.begin) {
      if ((block & block_bit({0, 0, -1})) == 0) {
        const Fluid<Real>& fluid = lattice.fluid<Real>();
        Real tau = fluid.tau, keep = fluid.keep;
        if (Solids && lattice.sponge.present) {
          damp<Real>(lattice.damping(0, x) + (lattice.damping(1, y) + lattice.damping(2, z - 1)),
                     tau, keep);
        }
        const Moments<Real> m = collide(finish_cell(partial, arriving), fluid, tau, keep);
        auto* to = step.out.slot<typename Storage::Word>(out_slot) + column.cell();
        if (!store_cell<Storage>(m, to, static_cast<unsigned>(cells.area()), lattice.quanta)) {
          step.fault.report(cells, z - 1, column.cell());
        }
      }
      out_slot = step.out.slot_after(out_slot);
    }
    partial = begin_cell(rising, arriving);
    rising = rising_layer<Real>(arriving);
    if ((block & link_bits) != 0 && (block & block_bit({0, 0, 0})) == 0) {
      partial = bounce_back(partial, [&](int i) {
        if ((block & block_bit(direction(i))) == 0) return Real{0};
        return i < sideways_links ? mine[i * Tile::columns] : own.f[i];
      });
    }
  }
}

// Most of a wind tunnel is far from any face or body. There the march skips the mask and all that
// goes with it, and runs as fast as in a periodic box.
template <class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::blocks_per_processor)
    march(const __grid_constant__ MarchLaunch launch) {
  auto [tile, planes] = launch.marches[static_cast<int>(blockIdx.x)];
  const int2 corner{tile % launch.tiles_along_x * Tile::width,
                    tile / launch.tiles_along_x * Tile::height};
  await_previous_kernel();
  while (!planes.empty()) {
    const Stretch next = next_stretch(
        launch.step.lattice, {{corner.x, corner.y, planes.begin},
                              {corner.x + Tile::width, corner.y + Tile::height, planes.end}});
    if (next.is_open) {
      march_planes<Tile, false>(launch.step, corner, {planes.begin, next.end});
    } else {
      march_planes<Tile, true>(launch.step, corner, {planes.begin, next.end});
    }
    planes.begin = next.end;
    __syncthreads();
  }
}

}  // namespace spillway::lbm
