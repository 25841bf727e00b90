// Brings a tile's planes into shared memory, ahead of their use. Threads do the copying, since
// the tensor memory accelerator is no faster for rows of heat and is slower for those of waves.
#pragma once

#include "kernels/common/async_copy.cuh"
#include "kernels/stencil/gpu_tile.cuh"

namespace spillway::stencil {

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
    const auto route = [&](int column, int row, int item) -> Route {
      const int x = x0 + column * Tile::lanes, y = y0 + row;
      const bool needed = y < n.y + radius && row < Tile::rows + radius;
      return {needed ? step.image(1, y).index * n.x + wrap(x, n.x) + item : -1,
              Tile::place(column, row) * copies + item};
    };
    // In a ragged row, the threads of a group take its packs together.
    const int thread = static_cast<int>(threadIdx.x);
    const int member = Tile::is_ragged ? thread % Tile::group : 0;
    const int column = thread % Tile::columns - member;
    cells_left_ = n.x - x0 - column * Tile::lanes - member;
    centre_ = route(column, thread / Tile::columns, member);
    SPILLWAY_UNROLL
    for (int i = 0; i < rim_share; ++i) {
      const int row = thread / Tile::columns + i * Tile::rows;
      rim_[i] = route(column, row - radius + (row < radius ? 0 : Tile::rows), member);
    }
    // The last threads take the packs at the two ends of each row.
    const int item = Tile::threads - 1 - thread, side = item / copies;
    const int end = side % 2 == 0 ? -1 : min(Tile::columns, (n.x - x0) / Tile::lanes);
    end_ = route(end, side / 2, item % copies);
    const bool is_beyond = x0 + end * Tile::lanes < 0 || x0 + end * Tile::lanes >= n.x;
    if (side >= 2 * Tile::rows || (is_beyond && !step.bounds.is_periodic(0))) end_.from = -1;
    inside_ = Tile::takes_part(n, x0, y0);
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
  static constexpr int rim_share = divide_up(2 * radius, Tile::rows);

  // What moves in one copy, and how many of those make a pack.
  using Item = std::conditional_t<Tile::is_ragged, Real, Pack>;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): they are one type unless the rows are ragged.
  static constexpr int copies = sizeof(Pack) / sizeof(Item);

  static_assert(2 * copies <= Tile::columns, "each item at the end of a row has a thread");

  struct Route {
    int from;  // A cell of the plane, or -1 for none.
    int to;    // An item of the stage.
  };

  __device__ void fetch_row(Pack* packs, const Real* plane, Route route) const {
    if (route.from < 0) return;
    Item* to = reinterpret_cast<Item*>(packs) + route.to;
    const Real* from = plane + route.from;
    constexpr int last = (copies - 1) * Tile::group;
    if (last < cells_left_) {
      SPILLWAY_UNROLL
      for (int i = 0; i <= last; i += Tile::group) start_copy(to + i, from + i);
    } else if constexpr (Tile::is_ragged) {
#pragma unroll 1
      for (int i = 0; i < cells_left_; i += Tile::group) start_copy(to + i, from + i);
    }
  }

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
        Pack* rimmed = packs + i * Tile::rimmed;
        fetch_row(rimmed, plane, centre_);
        if (!planes_.contains(z_)) continue;
        SPILLWAY_UNROLL
        for (const Route route : rim_) fetch_row(rimmed, plane, route);
        if (end_.from >= 0)
          start_copy(reinterpret_cast<Item*>(rimmed) + end_.to, plane + end_.from);
      }
      SPILLWAY_UNROLL
      for (int i = 0; i != Stencil::own; ++i) {
        if (!inside_ || z_ - radius < planes_.begin) break;
        const int thread = static_cast<int>(threadIdx.x);
        const int rimmed_place = Tile::place(thread % Tile::columns, thread / Tile::columns);
        fetch_row(packs + (Tile::own_place(i, thread) - rimmed_place),
                  own_[i].template take<Real>(own_ring(i)), centre_);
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
  int cells_left_;  // From the first that this thread fetches to the end of the row.
  Route centre_, rim_[rim_share], end_;
  std::array<Cursor, Stencil::around> around_;
  std::array<Cursor, Stencil::own> own_;
};

}  // namespace spillway::stencil
