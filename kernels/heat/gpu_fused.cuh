// Three steps of a uniform medium in one pass through memory, with the bits of three single steps.
//
// A block marches a tile along z, and step s trails the planes that it reads by s. A thread keeps
// two planes of each step in registers. Neighbours along x come from the next lane, and along y
// through shared memory. Each step spoils one more cell of the rim, and only the rest is stored.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/common/tile_columns.hpp"
#include "kernels/heat/stencil.hpp"
#include "kernels/stencil/gpu_tile.cuh"

namespace spillway::heat {

using FusedStencil = Stencil<float, false, false>;

struct FusedLaunch {
  stencil::Step<FusedStencil> step;
  float face_sign[3][2], face_heat[3][2];
  TileColumns columns;
};

// A warp takes `Rows` rows, each of 32 packs.
template <int Rows, int Warps>
struct FusedTile {
  static constexpr int lanes = 4, rows = Rows, warps = Warps, threads = 32 * Warps;
  static constexpr int width = 30 * lanes, height = Rows * Warps - 2 * fused_steps;
  struct alignas(16) Pack {
    float lane[lanes];
  };
  // [buffer][step][warp][first row, last row][thread]
  using Edges = Pack[2][fused_steps][Warps][2][32];
};

// Without `AllFaces`, it knows only those along x.
template <class Tile, bool AllFaces>
class FusedColumn {
  using Pack = typename Tile::Pack;
  static constexpr int lanes = Tile::lanes, rows = Tile::rows;

 public:
  using Patch = std::array<Pack, rows>;

  // The thread's first cell is (x, y).
  __device__ FusedColumn(const FusedLaunch& launch, int x, int y) : launch_(launch) {
    const stencil::Bounds& bounds = launch.step.bounds;
    const Extent n = bounds.cells;
    const int lane = static_cast<int>(threadIdx.x) % 32,
              first_row = static_cast<int>(threadIdx.x) / 32 * rows;
    at_x_face_[0] = x == 0 && !bounds.is_periodic(0);
    at_x_face_[1] = x + lanes == n.x && !bounds.is_periodic(0);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      cells_[r] = wrap(y + r, n.y) * n.x + wrap(x, n.x);
      at_y_face_[r][0] = y + r == 0 && !bounds.is_periodic(1);
      at_y_face_[r][1] = y + r + 1 == n.y && !bounds.is_periodic(1);
      const int row = first_row + r - fused_steps;
      owns_[r] = lane > 0 && lane < 31 && x < n.x && row >= 0 && row < Tile::height && y + r < n.y;
    }
  }

  [[nodiscard]] __device__ Patch load(const float* plane) const {
    Patch patch;
#pragma unroll
    for (int r = 0; r < rows; ++r)
      patch[r] = std::bit_cast<Pack>(__ldcg(reinterpret_cast<const float4*>(plane + cells_[r])));
    return patch;
  }

  __device__ void store(const Patch& patch, float* plane) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (owns_[r]) *reinterpret_cast<Pack*>(plane + cells_[r]) = patch[r];
    }
  }

  // Plane z after one more step. `south` and `north` are the rows beside `here`.
  [[nodiscard]] __device__ Patch step(const Patch& below, const Patch& here, const Patch& above,
                                      const Pack& south, const Pack& north, int z) const {
    const stencil::Bounds& bounds = launch_.step.bounds;
    const bool has_ends = AllFaces && !bounds.is_periodic(2);
    Patch next;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const Pack beside[2][2] = {
          {r == 0 ? south : here[r - 1], r + 1 == rows ? north : here[r + 1]},
          {below[r], above[r]}};
      const bool faces[3][2] = {{at_x_face_[0], at_x_face_[1]},
                                {AllFaces && at_y_face_[r][0], AllFaces && at_y_face_[r][1]},
                                {has_ends && z == 0, has_ends && z + 1 == bounds.cells.z}};
      next[r] = update(here[r], beside, faces);
    }
    return next;
  }

  [[nodiscard]] __device__ static bool is_sound(const Patch& patch) {
    bool sound = true;
#pragma unroll
    for (int i = 0; i < rows * lanes; ++i)
      sound &= stencil::is_sound(patch[i / lanes].lane[i % lanes]);
    return sound;
  }

  // Logs the first unsound cell, if any, of a plane that is `early` steps before the last of the
  // fused ones.
  __device__ void report(const Patch& patch, int z, int early) const {
    int first = -1;
#pragma unroll
    for (int i = rows * lanes - 1; i >= 0; --i) {
      if (owns_[i / lanes] && !stencil::is_sound(patch[i / lanes].lane[i % lanes]))
        first = cells_[i / lanes] + i % lanes;
    }
    const FaultLog log{launch_.step.fault.first, launch_.step.fault.step - early};
    if (first >= 0) log.report(launch_.step.bounds.cells, z, first);
  }

 private:
  // `beside` is [y, z][side], and `faces` [axis][side].
  __device__ Pack update(const Pack& here, const Pack (&beside)[2][2],
                         const bool (&faces)[3][2]) const {
    const float west = __shfl_up_sync(~0U, here.lane[lanes - 1], 1);
    const float east = __shfl_down_sync(~0U, here.lane[0], 1);
    Pack next;
#pragma unroll
    for (int l = 0; l < lanes; ++l) {
      const auto touches = [&](int axis, int side) {
        return faces[axis][side] && (axis > 0 || l == side * (lanes - 1));
      };
      const auto neighbour = [&](int axis, int side) {
        if (axis > 0) return beside[axis - 1][side].lane[l];
        if (side == 0) return l == 0 ? west : here.lane[l - 1];
        return l + 1 == lanes ? east : here.lane[l + 1];
      };
      const auto at = [&](int, int axis, int offset) {
        const int side = offset > 0 ? 1 : 0;
        if (offset == 0) return here.lane[l];
        const float image = launch_.face_sign[axis][side] * here.lane[l],
                    other = neighbour(axis, side);
        return touches(axis, side) ? image : other;
      };
      const FusedStencil& physics = launch_.step.stencil;
      float value = stencil::without_dust(physics.next(physics.across(at), at, 0, 1));
#pragma unroll
      for (int face = 0; face < 6; ++face) {
        const float heated = value + launch_.face_heat[face / 2][face % 2];
        value = touches(face / 2, face % 2) ? heated : value;
      }
      next.lane[l] = value;
    }
    return next;
  }

  const FusedLaunch& launch_;
  bool at_x_face_[2], at_y_face_[rows][2], owns_[rows];
  int cells_[rows];
};

// `corner` is the tile's first cell.
template <class Tile, bool AllFaces>
__device__ __forceinline__ void fuse_planes(const FusedLaunch& launch, int2 corner,
                                            PlaneRange planes) {
  using Column = FusedColumn<Tile, AllFaces>;
  using Patch = typename Column::Patch;
  extern __shared__ uint4 shared[];
  auto& edges = *reinterpret_cast<typename Tile::Edges*>(shared);
  const int lane = static_cast<int>(threadIdx.x) % 32, warp = static_cast<int>(threadIdx.x) / 32;
  const int south = max(warp - 1, 0), north = min(warp + 1, Tile::warps - 1);
  const Column column(launch, corner.x + (lane - 1) * Tile::lanes,
                      corner.y + warp * Tile::rows - fused_steps);
  const stencil::Bounds& bounds = launch.step.bounds;
  const PlaneRange reach = planes.widened(fused_steps);
  const PlaneRange read = bounds.is_periodic(2) ? reach : reach.within({0, bounds.cells.z});
  const RingView &from = launch.step.rings[stencil::current_ring],
                 &to = launch.step.rings[stencil::next_ring];
  stencil::Cursor in(from, read.begin), out(to, planes.begin);

  const float* source = in.take<float>(from);
  Patch ahead = column.load(source);
  Patch below[fused_steps] = {}, here[fused_steps] = {};
#pragma unroll 1
  for (int z = read.begin; z < reach.end; ++z) {
    auto& edge = edges[z & 1];
#pragma unroll
    for (int s = 0; s < fused_steps; ++s) {
      edge[s][warp][0][lane] = here[s][0];
      edge[s][warp][1][lane] = here[s][Tile::rows - 1];
    }
    Patch above = ahead;
    if (z + 1 < read.end) source = in.take<float>(from);
    ahead = column.load(source);
    __syncthreads();

    bool sound = true;
#pragma unroll
    for (int s = 0; s < fused_steps; ++s) {
      const Patch next = column.step(below[s], here[s], above, edge[s][south][1][lane],
                                     edge[s][north][0][lane], z - 1 - s);
      sound &= Column::is_sound(next);
      below[s] = here[s];
      here[s] = above;
      above = next;
    }
    if (z - fused_steps >= planes.begin) column.store(above, out.take<float>(to));
    if (sound) continue;
#pragma unroll
    for (int s = 1; s <= fused_steps; ++s) {
      if (planes.contains(z - s))
        column.report(s < fused_steps ? here[s % fused_steps] : above, z - s, fused_steps - s);
    }
  }
  __syncthreads();
}

// Only the stretches beside a face along y or z pay for those faces.
template <class Tile>
__global__ void __launch_bounds__(Tile::threads, 1)
    fuse_steps(const __grid_constant__ FusedLaunch launch) {
  auto [x, y, planes] = launch.columns[static_cast<int>(blockIdx.x)];
  const int2 corner{x, y};
  const stencil::Bounds& bounds = launch.step.bounds;
  PlaneRange open =
      bounds.is_periodic(2) ? planes : PlaneRange{0, bounds.cells.z}.widened(-fused_steps);
  if (!bounds.is_periodic(1) &&
      (corner.y < fused_steps || corner.y + Tile::height + fused_steps > bounds.cells.y))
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
