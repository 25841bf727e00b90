// Several steps in one pass through memory, with the bits of single steps.
//
// A block marches a tile along z, and step s trails the planes that it reads by s. A thread keeps
// two planes of each step in registers. Neighbours along x come from the next lane, and along y
// through shared memory. Each step spoils one more cell of the rim, and only the rest is stored.
// Conductances are found for the first step, and wait in shared memory for the others.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/heat/gpu_fused_column.cuh"

namespace spillway::heat {

// A block's shared memory.
template <class Tile>
class FusedMail {
  using Pack = typename Tile::Pack;
  using Conductances = typename Tile::Conductances;
  static constexpr int kinds = Tile::steps + (Tile::has_resistance ? 1 : 0);
  static constexpr int held = sizeof(Conductances) / sizeof(Pack);
  // For each thread. Planes take turns in two buffers, so that one barrier for each is enough.
  static constexpr int row_packs = 2 * kinds * Tile::rows;
  static constexpr int packs = row_packs + (Tile::has_resistance ? Tile::steps * held : 0);

 public:
  static constexpr int bytes = packs * Tile::threads * sizeof(Pack);
  static constexpr int resistances = Tile::steps;  // The other kinds are the steps' inputs.

  __device__ explicit FusedMail(uint4* shared)
      : own_(reinterpret_cast<Pack*>(shared) + threadIdx.x),
        to_south_(threadIdx.x < 32 ? 0 : -32),
        to_north_(threadIdx.x < Tile::threads - 32 ? 32 : 0) {}

  __device__ void post(int z, int kind, const typename Tile::Patch& patch) const {
    *row(z, kind, 0) = patch[0];
    *row(z, kind, 1) = patch[1];
  }
  // After a barrier.
  [[nodiscard]] __device__ typename Tile::Band around(int z, int kind,
                                                      const typename Tile::Patch& patch) const {
    return {row(z, kind, 1)[to_south_], patch[0], patch[1], row(z, kind, 0)[to_north_]};
  }

  // Drops the oldest.
  __device__ void keep(const Conductances& faces) {
    newest_ = newest_ == 0 ? Tile::steps - 1 : newest_ - 1;
    const auto all = std::bit_cast<std::array<Pack, held>>(faces);
#pragma unroll
    for (int i = 0; i < held; ++i) kept_at(0)[i * Tile::threads] = all[i];
  }
  [[nodiscard]] __device__ Conductances kept(int age) const {
    std::array<Pack, held> all;
#pragma unroll
    for (int i = 0; i < held; ++i) all[i] = kept_at(age)[i * Tile::threads];
    return std::bit_cast<Conductances>(all);
  }

 private:
  [[nodiscard]] __device__ Pack* row(int z, int kind, int r) const {
    return own_ + (((z & 1) * kinds + kind) * Tile::rows + r) * Tile::threads;
  }
  [[nodiscard]] __device__ Pack* kept_at(int age) const {
    const int slot = newest_ + age < Tile::steps ? newest_ + age : newest_ + age - Tile::steps;
    return own_ + (row_packs + slot * held) * Tile::threads;
  }

  Pack* own_;
  int to_south_, to_north_;
  int newest_ = 0;
};

// Reads a thread's patches, a plane ahead of their use. It repeats the last plane.
template <class Column, class Patch>
class PatchReader {
 public:
  __device__ PatchReader(const Column& column, const RingView& ring, PlaneRange planes)
      : column_(column), lap_(ring, planes.begin), last_(planes.end - 1) {}

  __device__ void request(int z) { ahead_ = column_.load(lap_[min(z, last_)]); }
  __device__ Patch take(int z) {
    const Patch patch = ahead_;
    request(z + 1);
    return patch;
  }

 private:
  const Column& column_;
  RingLap<const float> lap_;
  int last_;
  Patch ahead_;
};

// `corner` is the tile's first cell.
template <class Tile, bool AllFaces>
__device__ __forceinline__ void fuse_planes(const FusedLaunch<typename Tile::Stencil>& launch,
                                            int2 corner, PlaneRange planes) {
  using Column = FusedColumn<Tile, AllFaces>;
  using Patch = typename Tile::Patch;
  extern __shared__ uint4 shared[];
  FusedMail<Tile> mail(shared);
  const int lane = static_cast<int>(threadIdx.x) % 32;
  const Column column(launch, corner.x + (lane - 1) * Tile::lanes,
                      corner.y + warp_index() * Tile::rows - Tile::steps);
  const stencil::Bounds& bounds = launch.step.bounds;
  const Rings& rings = launch.step.rings;
  const PlaneRange reach = planes.widened(Tile::steps);
  const PlaneRange read = bounds.is_periodic(2) ? reach : reach.within({0, bounds.cells.z});
  PatchReader<Column, Patch> temperatures(column, rings[stencil::current_ring], read),
      resistances(column, rings[resistance_ring], read);
  const RingLap<float> out(rings[stencil::next_ring], planes.begin);

  temperatures.request(read.begin);
  if (Tile::has_resistance) resistances.request(read.begin);
  Patch below[Tile::steps] = {}, here[Tile::steps] = {}, resistance = {};
  Patch floors[Tile::steps + 1] = {};  // Of plane z, and then of those below it.
  // Takes in plane z, and the planes before it through the first `steps`.
  const auto turn = [&](int z, auto steps) {
    Patch above = temperatures.take(z);
    typename Tile::Conductances newest{};
    if constexpr (Tile::has_resistance) {
      const Patch next = Column::without_infinities(resistances.take(z));
#pragma unroll
      for (int s = Tile::steps; s > 0; --s) floors[s] = floors[s - 1];
      floors[0] = column.floors(resistance, next, z);
      __syncthreads();
      newest = column.conductances(mail.around(z, mail.resistances, resistance));
      mail.keep(newest);
      mail.post(z + 1, mail.resistances, resistance = next);
    } else {
      __syncthreads();
    }

    float watched = 0;
#pragma unroll
    for (int s = 0; s < Tile::steps; ++s) {
      mail.post(z + 1, s, above);
      Patch next = above;
      if (s < steps) {
        next = column.step(below[s], mail.around(z, s, here[s]), above, z - 1 - s,
                           Tile::has_resistance && s > 0 ? mail.kept(s) : newest, floors[s + 1],
                           floors[s]);
        watched = Column::watch(next, watched);
      }
      below[s] = here[s];
      here[s] = above;
      above = next;
    }
    if (steps == Tile::steps && z - Tile::steps >= planes.begin)
      column.store(above, out[z - Tile::steps]);
    if (stencil::is_sound(watched)) return;
#pragma unroll
    for (int s = 1; s <= Tile::steps; ++s) {
      if (planes.contains(z - s))
        column.report(s < Tile::steps ? here[s % Tile::steps] : above, z - s, Tile::steps - s);
    }
  };
  // Nothing needs a column's first planes at the later steps.
  int z = read.begin;
#pragma unroll 1
  for (; z < planes.begin - 1; ++z) turn(z, std::integral_constant<int, 0>{});
#pragma unroll 1
  for (; z < planes.begin + 1; ++z) turn(z, std::integral_constant<int, 1>{});
#pragma unroll 1
  for (; z < reach.end; ++z) turn(z, std::integral_constant<int, Tile::steps>{});
  __syncthreads();
}

// Only the stretches beside a face along y or z pay for those faces. Where two ragged tiles
// overlap, both store the same values.
template <class Tile>
__global__ void __launch_bounds__(Tile::threads, 1)
    fuse_steps(const __grid_constant__ FusedLaunch<typename Tile::Stencil> launch) {
  auto [x, y, planes] = launch.columns[static_cast<int>(blockIdx.x)];
  const stencil::Bounds& bounds = launch.step.bounds;
  const int shift = Tile::is_ragged ? stencil::tile_shift(bounds.cells, Tile::lanes) : 0;
  const int2 corner{max(x - shift, 0), y};
  PlaneRange open =
      bounds.is_periodic(2) ? planes : PlaneRange{0, bounds.cells.z}.widened(-Tile::steps);
  if (!bounds.is_periodic(1) &&
      (corner.y < Tile::steps || corner.y + Tile::height + Tile::steps > bounds.cells.y))
    open = {};
  await_previous_kernel();
  while (!planes.empty()) {
    const bool is_open = open.contains(planes.begin);
    const int next = is_open ? open.end : (planes.begin < open.begin ? open.begin : planes.end);
    const PlaneRange stretch{planes.begin, min(next, planes.end)};
    if (is_open) {
      fuse_planes<Tile, false>(launch, corner, stretch);
    } else {
      fuse_planes<Tile, true>(launch, corner, stretch);
    }
    planes.begin = stretch.end;
  }
}

}  // namespace spillway::heat
