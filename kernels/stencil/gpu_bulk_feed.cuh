// A feed that leaves the copies to the tensor memory accelerator of sm_90, a row at a time.
#pragma once

#include "kernels/stencil/gpu_tile.cuh"

namespace spillway::stencil {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
template <class Tile>
class BulkFeed {
 public:
  using Stencil = typename Tile::Stencil;
  using Real = typename Tile::Real;
  using Pack = typename Tile::Pack;

  __device__ BulkFeed(const Step<Stencil>& step, Pack* queue, int x0, int y0, PlaneRange planes)
      : step_(step), queue_(queue), planes_(planes), z_(planes.begin - radius), x0_(x0) {
    constexpr int warps = Tile::threads / 32, tall = Tile::rows + 2 * radius;
    const Extent n = step.bounds.cells;
    job_ = static_cast<int>(threadIdx.x % 32 * warps + threadIdx.x / 32);
    is_around_ = job_ < Stencil::around * tall;
    const int rest = job_ - Stencil::around * tall;
    const int i = is_around_ ? job_ / tall : rest / Tile::rows;
    const int row = is_around_ ? job_ % tall - radius : rest % Tile::rows;
    is_rim_ = row < 0 || row >= Tile::rows;
    ring_ = is_around_ ? Stencil::around_ring(i) : Stencil::own_ring(i);
    from_ = y0 + row < n.y + (is_around_ ? radius : 0) ? step.image(1, y0 + row).index * n.x : -1;
    to_ = is_around_ ? i * Tile::rimmed + Tile::place(0, row)
                     : Tile::own_place(i, row * Tile::columns);
    if (threadIdx.x < Tile::stages) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier(threadIdx.x)), "n"(jobs)
                   : "memory");
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
  }

  __device__ void start() {
    for (int stage = 0; stage < Tile::stages - 1; ++stage) request(stage);
  }

  __device__ const Pack* take() {
    __syncthreads();
    request(stage_);
    if (++stage_ == Tile::stages) stage_ = 0, parity_ ^= 1;
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        "@!done bra again; }" ::"r"(barrier(stage_)),
        "r"(parity_)
        : "memory");
    return queue_ + stage_ * Tile::stage_packs;
  }

 private:
  static constexpr int radius = Tile::radius;
  static constexpr int jobs =
      Stencil::around * (Tile::rows + 2 * radius) + Stencil::own * Tile::rows;
  static_assert(jobs <= Tile::threads);

  __device__ unsigned barrier(int stage) const {
    return static_cast<unsigned>(
               __cvta_generic_to_shared(queue_ + Tile::stages * Tile::stage_packs)) +
           8 * stage;
  }

  __device__ void request(int stage) {
    const int z = z_++;
    if (job_ >= jobs || z >= planes_.end + radius) return;
    int bytes = 0;
    if (from_ >= 0 &&
        (is_around_ ? !is_rim_ || planes_.contains(z) : z - radius >= planes_.begin)) {
      const int nx = step_.bounds.cells.x;
      const Real* row = step_.rings[ring_].template plane<Real>(is_around_ ? step_.image(2, z).index
                                                                           : z - radius) +
                        from_;
      const auto copy = [&](int x, int from, int count) {
        const Pack* to = queue_ + stage * Tile::stage_packs + to_ + (x - x0_) / Tile::lanes;
        const int size = count * int{sizeof(Real)};
        asm volatile(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
            "[%3];" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(to))),
            "l"(row + from), "r"(size), "r"(barrier(stage))
            : "memory");
        bytes += size;
      };
      const int rim = is_around_ && !is_rim_ ? Tile::lanes : 0;
      const int low = x0_ - rim, high = x0_ + Tile::width + rim;
      copy(max(low, 0), max(low, 0), min(high, nx) - max(low, 0));
      if (rim > 0 && step_.bounds.is_periodic(0)) {
        if (low < 0) copy(low, nx - rim, rim);
        if (high > nx) copy(nx, 0, rim);
      }
    }
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier(stage)),
                 "r"(bytes)
                 : "memory");
  }

  const Step<Stencil>& step_;
  Pack* queue_;
  PlaneRange planes_;
  int z_, x0_, job_, ring_, from_, to_;
  bool is_around_, is_rim_;
  int stage_ = Tile::stages - 1, parity_ = 1;
};
#else
template <class Tile>
using BulkFeed = Feed<Tile>;
#endif

}  // namespace spillway::stencil
