// Brings a tile's planes into shared memory, ahead of their use. Threads do the copying, since
// the tensor memory accelerator is no faster for rows of heat and is slower for those of waves.
#pragma once

#include "kernels/stencil/gpu_tile.cuh"

namespace spillway::stencil {

// Starts a copy that passes through no register. Cards before sm_80 make it at once.
template <class Pack>
__device__ void start_copy(Pack* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(Pack) < 16) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(Pack))
                 : "memory");
  } else {
    SPILLWAY_UNROLL
    for (unsigned at = 0; at < sizeof(Pack); at += 16) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address + at),
                   "l"(static_cast<const char*>(from) + at)
                   : "memory");
    }
  }
#else
  *to = *static_cast<const Pack*>(from);
#endif
}

__device__ inline void end_copy_group() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int Pending>
__device__ void await_copy_groups() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// Keeps the queue full. Each thread fetches its own pack and a share of the rim. Rows beyond a face
// are fetched from their images; their signs, and the images along x, are left to the reader.
template <class Tile>
class Feed {
 public:
  using Stencil = typename Tile::Stencil;
  using Real = typename Tile::Real;
  using Pack = typename Tile::Pack;

  __device__ Feed(const Step<Stencil>& step, Pack* queue, int x0, int y0, PlaneRange planes)
      : step_(step), queue_(queue), planes_(planes), z_(planes.begin - radius) {
    const Extent n = step.bounds.cells;
    const auto route = [&](int column, int row) -> Route {
      const int x = x0 + column * Tile::lanes, y = y0 + row;
      const bool needed = (step.bounds.is_periodic(0) ? x <= n.x : x >= 0 && x < n.x) &&
                          y < n.y + radius && row < Tile::rows + radius;
      return {needed ? step.image(1, y).index * n.x + wrap(x, n.x) : -1, Tile::place(column, row)};
    };
    const int thread = static_cast<int>(threadIdx.x);
    centre_ = route(thread % Tile::columns, thread / Tile::columns);
    SPILLWAY_UNROLL
    for (int i = 0; i < rim_share; ++i) {
      const int pack = thread + i * Tile::threads, row = pack / Tile::columns;
      const int side = pack - 2 * radius * Tile::columns;
      rim_[i] = side < 0
                    ? route(pack % Tile::columns, row - radius + (row < radius ? 0 : Tile::rows))
                    : route(side % 2 == 0 ? -1 : Tile::columns, side / 2);
      if (side >= 2 * Tile::rows) rim_[i].from = -1;
    }
    inside_ = x0 + thread % Tile::columns * Tile::lanes < n.x && y0 + thread / Tile::columns < n.y;
    SPILLWAY_UNROLL
    for (int i = 0; i != Stencil::own; ++i) own_[i] = {own_ring(i), planes.begin};
  }

  __device__ void start() {
    for (int stage = 0; stage < Tile::stages - 1; ++stage) request(stage);
  }

  // Waits for the next stage, and reuses the one before it.
  __device__ const Pack* take() {
    await_copy_groups<Tile::stages - 2>();
    __syncthreads();
    request(stage_);
    stage_ = stage_ + 1 == Tile::stages ? 0 : stage_ + 1;
    return queue_ + stage_ * Tile::stage_packs;
  }

 private:
  static constexpr int radius = Tile::radius;
  static constexpr int rim_share =
      divide_up(2 * radius * Tile::columns + 2 * Tile::rows, Tile::threads);

  struct Route {
    int from;  // A cell of the plane, or -1 for none.
    int to;    // A pack of the stage.
  };

  __device__ const RingView& own_ring(int i) const { return step_.rings[Stencil::own_ring(i)]; }

  __device__ void request(int stage) {
    if (z_ < planes_.end + radius) {
      Pack* packs = queue_ + stage * Tile::stage_packs;
      const bool follows = z_ > planes_.begin - radius && z_ > 0 && z_ < step_.bounds.cells.z;
      SPILLWAY_UNROLL
      for (int i = 0; i < Stencil::around; ++i) {
        const RingView& ring = step_.rings[Stencil::around_ring(i)];
        if (!follows) around_[i] = {ring, step_.image(2, z_).index};
        const Real* plane = around_[i].template take<Real>(ring);
        const auto fetch = [&](Route route) {
          if (route.from < 0) return;
          start_copy(packs + i * Tile::rimmed + route.to, plane + route.from);
        };
        fetch(centre_);
        SPILLWAY_UNROLL
        for (int k = 0; k < rim_share; ++k) {
          if (planes_.contains(z_)) fetch(rim_[k]);
        }
      }
      SPILLWAY_UNROLL
      for (int i = 0; i != Stencil::own; ++i) {
        if (!inside_ || z_ - radius < planes_.begin) break;
        start_copy(packs + Tile::own_place(i, static_cast<int>(threadIdx.x)),
                   own_[i].template take<Real>(own_ring(i)) + centre_.from);
      }
      ++z_;
    }
    end_copy_group();
  }

  const Step<Stencil>& step_;
  Pack* queue_;
  PlaneRange planes_;
  int z_;  // The next plane to request.
  int stage_ = Tile::stages - 1;
  bool inside_;
  Route centre_, rim_[rim_share];
  std::array<Cursor, Stencil::around> around_;
  std::array<Cursor, Stencil::own> own_;
};

}  // namespace spillway::stencil
