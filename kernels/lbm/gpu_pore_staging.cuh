// The staged kernel for a packed rock in FP32. Pores lie in the order of their cells, so all that
// send to a block's pores fill one range of slots in each of three planes. The block rebuilds those
// once, into shared memory. What that cannot serve is left to the direct kernel's code.
#pragma once

#include "kernels/lbm/gpu_pore_links.cuh"

namespace spillway::lbm {

// The populations that stream into one block's pores.
class PoreStage {
 public:
  static constexpr int threads = 256, rounds = 2, blocks = 3;
  static constexpr int bytes = 74 * 1024;  // A third of what an H100's multiprocessor has.

  // Whether the senders of most blocks fit: they are its own slots and a row on either side.
  static bool suits(const Lattice& lattice) {
    const int senders = threads * rounds + 2 * (lattice.pore_slots / lattice.cells.y);
    return senders <= capacity / directions;
  }

  __device__ PoreStage(const PoreLaunch& launch, const PoreShare<float>& share, float* shared)
      : words_(shared) {
    const Extent n = launch.step.lattice.cells;
    const PoreIndex& own = share.planes.index();
    const uint2 first = launch.place_of(max(own.cell_of(share.first) - n.x - 1, 0)),
                last = launch.place_of(min(own.cell_of(share.end - 1) + n.x + 1, n.x * n.y - 1));
    int used = 0;
#pragma unroll
    for (int dz = -1; dz <= 1; ++dz) {
      const auto near = [&](uint2 place) {
        const auto cell = static_cast<int>(place.x % PoreRun::cells);
        return share.planes.index(dz).run_of(place.x, place.y).slot_of(cell);
      };
      Layer& layer = layers_[dz + 1];
      layer.begin = near(first), layer.end = near(last) + 1;
      layer.origin = used - layer.begin * layer_size(dz);
      used += (layer.end - layer.begin) * layer_size(dz);
    }
    is_usable_ = used <= capacity && !share.planes.z().is_mirrored();
  }

  [[nodiscard]] __device__ bool is_usable() const { return is_usable_; }

  // Keeps what a pore of plane `dz` sends to plane 0, unless its slot is past `end`.
  __device__ __forceinline__ Populations<float> put(int dz, int slot, int end,
                                                    const Moments<float>& moments) const {
    const Populations<float> sent = rebuild(moments);
#pragma unroll
    for (int i = 0; i < directions; ++i)
      if (direction(i).z == -dz && slot < end) at(slot, i) = sent.f[i];
    return sent;
  }

  // Of all senders but the block's own pores. The loads of two planes are in flight together.
  __device__ __forceinline__ void put_others(const PoreShare<float>& share) const {
    const int thread = static_cast<int>(threadIdx.x), own = share.end - share.first;
    const auto& [below, here, above] = layers_;
#pragma unroll 1
    for (int low = below.begin + thread, high = above.begin + thread;
         low < below.end || high < above.end; low += threads, high += threads) {
      const Moments<float> from_above =
                               load_pore(share.planes.moments(1), min(high, above.end - 1)),
                           from_below =
                               load_pore(share.planes.moments(-1), min(low, below.end - 1));
      put(1, high, above.end, from_above);
      put(-1, low, below.end, from_below);
    }
    // The last threads have had the least to do.
#pragma unroll 1
    for (int i = here.begin + threads - 1 - thread; i < here.end - own; i += threads) {
      const int slot = i < share.first ? i : i + own;
      put(0, slot, here.end, load_pore(share.planes.moments(), slot));
    }
  }

  // `slot` is in the plane from which direction i leads to plane 0.
  [[nodiscard]] __device__ __forceinline__ float& at(int slot, int i) const {
    const int dz = -direction(i).z;
    const int place = i < 8 ? i : (i == rest ? 8 : (i - 8) / 2);
    return words_[layers_[dz + 1].origin + slot * layer_size(dz) + place];
  }

 private:
  static constexpr int capacity = bytes / sizeof(float);

  // The sizes are odd, so neighbouring slots fall in different banks.
  __device__ static constexpr int layer_size(int dz) { return dz == 0 ? 9 : 5; }

  struct Layer {
    int begin, end;  // Slots.
    int origin;      // The word at which slot 0 would be.
  };

  float* words_;
  Layer layers_[3];
  bool is_usable_;
};

// `rounds` has a bit for each of the thread's pores. As a call, it takes no registers from the
// rest.
static __device__ __noinline__ void update_directly(const PoreLaunch& launch, unsigned rounds) {
  const PoreShare<float> share(launch);
  int slot = share.first + static_cast<int>(threadIdx.x);
#pragma unroll 1
  for (; rounds != 0; rounds >>= 1, slot += PoreStage::threads) {
    if ((rounds & 1) == 0) continue;
    const unsigned cell = share.planes.index().cell_of(slot);
    share.store(launch.step, slot, direct_moments(launch, share.planes, slot, cell));
  }
}

static __global__ void __launch_bounds__(PoreStage::threads, PoreStage::blocks)
    stage_pores(const __grid_constant__ PoreLaunch launch) {
  extern __shared__ float staged_words[];
  await_previous_kernel();
  const Lattice& lattice = launch.step.lattice;
  const PoreShare<float> share(launch);
  if (share.first >= share.end) return;
  const int first = share.first + static_cast<int>(threadIdx.x);

  // These loads come first, since they need not wait for the ranges.
  Moments<float> moments[PoreStage::rounds];
  unsigned cells[PoreStage::rounds];
#pragma unroll
  for (int r = 0; r < PoreStage::rounds; ++r) {
    const int slot = min(first + r * PoreStage::threads, share.end - 1);
    cells[r] = share.planes.index().cell_of(slot);
    moments[r] = load_pore(share.planes.moments(), slot);
  }
  const PoreStage stage(launch, share, staged_words);
  if (!stage.is_usable()) {
    const int rounds = divide_up(max(share.end - first, 0), PoreStage::threads);
    return update_directly(launch, (1U << rounds) - 1);
  }
  stage.put_others(share);
  // What a pore sends out of its plane is not staged, and waits in registers to be bounced back.
  Populations<float> own[PoreStage::rounds];
#pragma unroll
  for (int r = 0; r < PoreStage::rounds; ++r)
    own[r] = stage.put(0, first + r * PoreStage::threads, share.end, moments[r]);
  __syncthreads();

  unsigned rounds_left = 0;
#pragma unroll
  for (int r = 0; r < PoreStage::rounds; ++r) {
    const int slot = first + r * PoreStage::threads;
    if (slot >= share.end) break;
    const uint2 place = launch.place_of(cells[r]);
    if (!launch.is_inside(place)) {
      rounds_left |= 1U << r;
      continue;
    }
    const auto arriving = [&](int link, PoreRun run, int sender) {
      return run.has_pore(sender) ? stage.at(run.slot_of_pore(sender), link) : 0;
    };
    const auto sent = [&](int i) { return direction(i).z == 0 ? stage.at(slot, i) : own[r].f[i]; };
    const Arrivals<float> arrivals = receive_inside(share.planes, lattice.cells.y, place, arriving);
    share.store(launch.step, slot, next_moments(arrivals, sent, lattice));
  }
  if (rounds_left != 0) update_directly(launch, rounds_left);
}

}  // namespace spillway::lbm
