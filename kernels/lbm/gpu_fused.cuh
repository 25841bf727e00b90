// Two steps of a periodic box in one pass through memory, with the bits of two single steps.
//
// A block marches a tile with a rim of two cells. The second step trails the first by a plane, and
// takes its results from registers.
#pragma once

#include "kernels/lbm/gpu_column.cuh"

namespace spillway::lbm {

struct FusedTile : Tile<Plain<float>, 32, 16, 1, 1> {
  static constexpr int rim = 2, across = 32, pitch = across + 2 * rim, rows = height + 2 * rim;
  static constexpr int threads = round_up(pitch * rows, 32);

  // As in `Tile`. The columns beside the tile come before the outermost ones, which do less.
  __device__ static int2 place(int t) {
    if (t < across * rows) return {t % across + rim, t / across};
    if (t >= pitch * rows) return {t - pitch * rows, rows};
    const int side = t - across * rows, inner = side < 2 * rows ? 1 : 0;
    const int row = (side % (2 * rows) / 2 + 1) % rows;
    return {side % 2 == 0 ? inner : pitch - 1 - inner, row};
  }

  // The steps that the thread in a place can complete.
  __device__ static int depth(int2 place) {
    return min(min(place.x, pitch - 1 - place.x), min(place.y, rows - 1 - place.y));
  }
};

// One step of a thread's column, as the planes pass.
class ColumnStep {
 public:
  __device__ ColumnStep(unsigned char* shared, int2 place) : exchange_(shared, place) {}

  __device__ void send(const Moments<float>& cell) {
    own_[0] = rebuild(cell);
    exchange_.send(own_);
  }

  // After a barrier: the cell below the one that was sent, before it collides.
  __device__ Moments<float> receive() {
    const auto arrived = exchange_.receive(own_);
    const auto arriving = [&](int i) { return arrived[0].f[i]; };
    const Moments<float> streamed = finish_cell(partial_, arriving);
    partial_ = begin_cell(rising_, arriving);
    rising_ = rising_layer<float>(arriving);
    return streamed;
  }

  __device__ void swap_buffers() { exchange_.swap_buffers(); }

 private:
  Exchange<FusedTile> exchange_;
  std::array<Populations<float>, 1> own_;
  Moments<float> partial_{};
  Layer<float> rising_{};
};

template <bool Eddies>
__global__ void __launch_bounds__(FusedTile::threads, 1)
    march_twice(const __grid_constant__ ColumnLaunch launch) {
  using Tile = FusedTile;
  extern __shared__ __align__(16) unsigned char shared[];
  const auto [x0, y0, planes] = launch.columns[static_cast<int>(blockIdx.x)];
  const Lattice& lattice = launch.step.lattice;
  const Fluid<float>& fluid = lattice.fluid32;
  const Extent n = lattice.cells;
  const int2 place = Tile::place(static_cast<int>(threadIdx.x));
  const int x = x0 + place.x - Tile::rim, y = y0 + place.y - Tile::rim;
  const int depth = min(Tile::depth(place), min(n.x + 1 - x, n.y + 1 - y));
  await_previous_kernel();
  ColumnReader<Tile, false> column(launch.step, launch.packs, wrap(x, n.x),
                                   wrap(min(y, y0 + Tile::height + 1), n.y), planes.widened(1));
  // Each step has one buffer, which the other step's barrier guards.
  ColumnStep first(shared, place), second(shared, place);
  second.swap_buffers();
  const RingLap<float> out(launch.step.out, planes.begin);
  const FaultLog& fault = launch.step.fault;
  // With one turn of the loop, the moments that are read ahead would be copied, and so awaited.
#pragma unroll 2
  for (int z = planes.begin - 2; z <= planes.end + 1; ++z) {
    first.send(column.take(z)[0]);
    __syncthreads();
    if (depth >= 1) {
      const Moments<float> m = collide(first.receive(), fluid, fluid.tau, fluid.keep, Eddies);
      second.send(m);
      if (!is_sound(m) && z >= planes.begin)
        FaultLog{fault.first, fault.step - 1}.report(n, z - 1, column.pack());
    }
    __syncthreads();
    if (depth >= 2) {
      const Moments<float> m = collide(second.receive(), fluid, fluid.tau, fluid.keep, Eddies);
      if (z - 2 >= planes.begin &&
          !store_cell<Plain<float>>(m, out[z - 2] + column.pack(), launch.packs, {}))
        fault.report(n, z - 2, column.pack());
    }
  }
}

}  // namespace spillway::lbm
