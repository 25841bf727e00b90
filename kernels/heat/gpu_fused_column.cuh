// What one thread of the fused kernel does with its patch of cells.
#pragma once

#include "kernels/common/tile_columns.hpp"
#include "kernels/heat/drivers.hpp"
#include "kernels/stencil/gpu_tile.cuh"

namespace spillway::heat {

template <class Physics>
struct FusedLaunch {
  stencil::Step<Physics> step;
  float face_sign[3][2], face_heat[3][2];
  TileColumns columns;
};

// A warp takes two rows, each of 32 packs. For `Ragged`, see stencil/gpu_ragged.cuh; here memory
// has time to spare, so each thread moves its own cells.
template <class Physics, bool Ragged>
struct FusedTile {
  using Stencil = Physics;
  static constexpr bool is_ragged = Ragged, has_resistance = Physics::around == 2;
  static constexpr int steps = fused_steps(has_resistance);
  // Conductances take a third more registers, and half of the shared memory.
  static constexpr int lanes = 4, rows = 2, warps = has_resistance ? 12 : 16, threads = 32 * warps;
  static constexpr int width = fused_tile_width, height = rows * warps - 2 * steps;
  static_assert(width == 30 * lanes);

  struct alignas(16) Pack {
    float lane[lanes];
  };
  using Patch = std::array<Pack, rows>;

  // A patch, between the rows beside it.
  using Band = std::array<Pack, rows + 2>;

  // Those of a patch's faces along x and y.
  struct Conductances {
    Patch west;
    Pack east;  // Of the last cell of each row.
    Pack along_y[rows + 1];
  };
};

// Without `AllFaces`, it knows only those along x. The others are the same for a whole warp.
template <class Tile, bool AllFaces>
class FusedColumn {
  using Pack = typename Tile::Pack;
  using Patch = typename Tile::Patch;
  using Band = typename Tile::Band;
  using Conductances = typename Tile::Conductances;
  using Physics = typename Tile::Stencil;
  static constexpr int lanes = Tile::lanes, rows = Tile::rows;

 public:
  // The thread's first cell is (x, y).
  __device__ FusedColumn(const FusedLaunch<Physics>& launch, int x, int y)
      : launch_(launch), y_(y) {
    const stencil::Bounds& bounds = launch.step.bounds;
    const Extent n = bounds.cells;
    const int lane = static_cast<int>(threadIdx.x) % 32,
              first_row = static_cast<int>(threadIdx.x) / 32 * rows;
    at_x_face_[0] = x == 0 && !bounds.is_periodic(0);
    at_x_face_[1] = x + lanes == n.x && !bounds.is_periodic(0);
    // Only the first pack past a row's end matters, and later ones might straddle another end.
    const int first = Tile::is_ragged && x > n.x ? 0 : wrap(x, n.x);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      cells_[r] = wrap(y + r, n.y) * n.x + first;
      const int row = first_row + r - Tile::steps;
      owns_[r] = lane > 0 && lane < 31 && x < n.x && row >= 0 && row < Tile::height && y + r < n.y;
    }
  }

  [[nodiscard]] __device__ Patch load(const float* plane) const {
    Patch patch;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const float* from = plane + cells_[r];
      if constexpr (Tile::is_ragged) {
        patch[r] = {{from[0], from[1], from[2], from[3]}};
      } else {
        patch[r] = std::bit_cast<Pack>(__ldcg(reinterpret_cast<const float4*>(from)));
      }
    }
    return patch;
  }

  __device__ void store(const Patch& patch, float* plane) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (!owns_[r]) continue;
      if constexpr (Tile::is_ragged) {
        store_unaligned(patch[r], plane + cells_[r]);
      } else {
        *reinterpret_cast<Pack*>(plane + cells_[r]) = patch[r];
      }
    }
  }

  // `reciprocal` gives 0 for the sum of this and any other, as it should for an insulator.
  [[nodiscard]] __device__ static Patch without_infinities(const Patch& resistances) {
    return each_cell([&](int r, int l) { return fminf(resistances[r].lane[l], 0x1.8p126F); });
  }

  // From the resistances, `without_infinities`.
  [[nodiscard]] __device__ Conductances conductances(Band band) const {
    mirror_rows(band, 1, 1);
    Conductances found{};
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const auto line = between_neighbours(band[r + 1], 1, 1);
#pragma unroll
      for (int l = 0; l < lanes; ++l) found.west[r].lane[l] = reciprocal(line[l] + line[l + 1]);
      found.east.lane[r] = reciprocal(line[lanes] + line[lanes + 1]);
    }
#pragma unroll
    for (int i = 0; i < (rows + 1) * lanes; ++i) {
      const int r = i / lanes, l = i % lanes;
      found.along_y[r].lane[l] = reciprocal(band[r].lane[l] + band[r + 1].lane[l]);
    }
    return found;
  }

  // The same for the faces below plane z.
  [[nodiscard]] __device__ Patch floors(Patch below, Patch above, int z) const {
    if (touches(2, 0, z)) below = above;
    if (touches(2, 1, z - 1)) above = below;
    return each_cell([&](int r, int l) { return reciprocal(below[r].lane[l] + above[r].lane[l]); });
  }

  // Plane z after one more step. The later arguments are its conductances.
  [[nodiscard]] __device__ Patch step(Patch below, Band band, Patch above, int z,
                                      const Conductances& faces, const Patch& floor,
                                      const Patch& ceiling) const {
    const auto& sign = launch_.face_sign;
    mirror_rows(band, sign[1][0], sign[1][1]);
    if (touches(2, 0, z)) below = {times(sign[2][0], band[1]), times(sign[2][0], band[2])};
    if (touches(2, 1, z)) above = {times(sign[2][1], band[1]), times(sign[2][1], band[2])};
    const std::array lines{between_neighbours(band[1], sign[0][0], sign[0][1]),
                           between_neighbours(band[2], sign[0][0], sign[0][1])};
    const auto conductance = [&](int r, int l, int axis, int side) {
      if (axis == 2) return (side == 0 ? floor : ceiling)[r].lane[l];
      if (axis == 1) return faces.along_y[r + side].lane[l];
      return l + side == lanes ? faces.east.lane[r] : faces.west[r].lane[l + side];
    };
    Patch next = each_cell([&](int r, int l) {
      const auto at = [&](int ring, int axis, int offset) {
        if (ring == 1) return conductance(r, l, axis, offset > 0 ? 1 : 0);
        if (axis == 0 || offset == 0) return lines[r][l + 1 + offset];
        return (axis == 1 ? band[r + 1 + offset] : (offset < 0 ? below : above)[r]).lane[l];
      };
      const Physics& physics = launch_.step.stencil;
      return stencil::without_dust(
          physics.template next<true>(physics.template across<true>(at), at, 0, 1));
    });

    // A cell's image has its resistance, so twice the conductance is `Stencil::gain`.
    const auto heat = [&](int r, int l, int axis, int side) {
      const float gain = Tile::has_resistance ? 2 * conductance(r, l, axis, side) : 1;
      return fused(launch_.face_heat[axis][side], gain, next[r].lane[l]);
    };
#pragma unroll
    for (int i = 0; i < 2 * rows; ++i) {
      const int r = i / 2, side = i % 2, l = side * (lanes - 1);
      next[r].lane[l] = choose(at_x_face_[side], heat(r, l, 0, side), next[r].lane[l]);
    }
    if (!touches_rows() && !touches(2, 0, z) && !touches(2, 1, z)) return next;
#pragma unroll
    for (int face = 2; face < 6; ++face) {
      const int axis = face / 2, side = face % 2;
      next = each_cell([&](int r, int l) {
        return choose(touches(axis, side, axis == 1 ? y_ + r : z), heat(r, l, axis, side),
                      next[r].lane[l]);
      });
    }
    return next;
  }

  // Adds to a number that is sound only if all of the cells are.
  [[nodiscard]] __device__ static float watch(const Patch& patch, float so_far) {
#pragma unroll
    for (int l = 0; l < lanes; ++l) so_far = fused(patch[0].lane[l], patch[1].lane[l], so_far);
    return so_far;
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
  template <class Value>
  __device__ __forceinline__ static Patch each_cell(const Value& value) {
    Patch patch;
#pragma unroll
    for (int i = 0; i < rows * lanes; ++i)
      patch[i / lanes].lane[i % lanes] = value(i / lanes, i % lanes);
    return patch;
  }

  // Each store passes all of a warp's sectors to the cache, so there are as few as `to` allows.
  __device__ __forceinline__ static void store_unaligned(const Pack& pack, float* to) {
    const auto [a, b, c, d] = pack.lane;
    const auto address = reinterpret_cast<std::uintptr_t>(to);
    if (address % sizeof(float2) != 0) {
      to[0] = a, *reinterpret_cast<float2*>(to + 1) = {b, c}, to[3] = d;
    } else if (address % sizeof(Pack) != 0) {
      *reinterpret_cast<float2*>(to) = {a, b}, *reinterpret_cast<float2*>(to + 2) = {c, d};
    } else {
      *reinterpret_cast<Pack*>(to) = pack;
    }
  }

  __device__ static Pack times(float sign, Pack pack) {
#pragma unroll
    for (float& value : pack.lane) value *= sign;
    return pack;
  }

  // Whether index i along y or z lies at a face of the grid.
  [[nodiscard]] __device__ bool touches(int axis, int side, int i) const {
    const stencil::Bounds& bounds = launch_.step.bounds;
    return AllFaces && !bounds.is_periodic(axis) && i == side * (bounds.cells[axis] - 1);
  }
  [[nodiscard]] __device__ bool touches_rows() const {
    return touches(1, 0, y_) || touches(1, 0, y_ + 1) || touches(1, 1, y_) || touches(1, 1, y_ + 1);
  }

  // Puts images in the rows just beyond the grid.
  __device__ __forceinline__ void mirror_rows(Band& band, float low_sign, float high_sign) const {
    if (!touches_rows()) return;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (touches(1, 0, y_ + r)) band[r] = times(low_sign, band[r + 1]);
      if (touches(1, 1, y_ + r)) band[r + 2] = times(high_sign, band[r + 1]);
    }
  }

  // With the cell, or the image, at each end.
  [[nodiscard]] __device__ __forceinline__ std::array<float, lanes + 2> between_neighbours(
      const Pack& pack, float low_sign, float high_sign) const {
    const auto [first, second, third, last] = pack.lane;
    return {pick(at_x_face_[0], low_sign * first, __shfl_up_sync(~0U, last, 1)),
            first,
            second,
            third,
            last,
            pick(at_x_face_[1], high_sign * last, __shfl_down_sync(~0U, first, 1))};
  }

  // A choice that the compiler cannot turn into a branch, which would split the warp.
  __device__ static float pick(bool chosen, float yes, float no) {
    asm("slct.f32.s32 %0, %1, %0, %2;" : "+f"(no) : "f"(yes), "r"(chosen ? 0 : -1));
    return no;
  }

  const FusedLaunch<Physics>& launch_;
  int y_;
  bool at_x_face_[2], owns_[rows];
  int cells_[rows];
};

}  // namespace spillway::heat
