// Streaming in x and y, through a block's shared memory. The populations that go from one thread to
// another travel together, in parcels of up to 16 bytes.
#pragma once

#include <utility>

#include "kernels/lbm/gpu_tile.cuh"

namespace spillway::lbm {

struct Parcel {
  int dx = 0, dy = 0;  // The thread that it goes to.
  int start = 0;       // How many populations the parcels before it hold.
  int count = 0;
  int link[4] = {}, lane[4] = {};  // Of each population, as it is sent.
};

struct Parcels {
  int count = 0, populations = 0;
  Parcel all[2 * sideways_links];
};

// Which thread holds a lane that may lie just beyond a thread's own: -1, 0 or 1.
SPILLWAY_HD constexpr int thread_of_lane(int lane, int lanes) { return (lane + lanes) / lanes - 1; }

// `most` populations fit a parcel.
constexpr Parcels make_parcels(int lanes, int most) {
  Parcels parcels;
  for (int to = 0; to < 9; ++to) {
    const int dx = to % 3 - 1, dy = to / 3 - 1;
    int items[2 * sideways_links] = {}, left = 0;
    for (int item = 0; item < lanes * sideways_links && (dx != 0 || dy != 0); ++item) {
      const Direction c = direction(item / lanes);
      if (thread_of_lane(item % lanes + c.x, lanes) == dx && c.y == dy) items[left++] = item;
    }
    for (int size = most; size > 0; size /= 2) {
      while (left >= size) {
        Parcel& parcel = parcels.all[parcels.count++] = {dx, dy, parcels.populations, size};
        for (int i = 0; i < size; ++i) {
          parcel.link[i] = items[--left] / lanes;
          parcel.lane[i] = items[left] % lanes;
        }
        parcels.populations += size;
      }
    }
  }
  return parcels;
}

template <class Tile>
class Exchange {
  using Real = typename Tile::Real;
  using Lanes = std::array<Populations<Real>, Tile::lanes>;
  static constexpr Parcels parcels = make_parcels(Tile::lanes, 16 / sizeof(Real));
  static constexpr int buffer_size = parcels.populations * Tile::threads;

 public:
  // Two buffers, so that one barrier per plane is enough.
  static constexpr int shared_bytes = 2 * buffer_size * int{sizeof(Real)};

  __device__ Exchange(unsigned char* shared, int2 place)
      : shared_(reinterpret_cast<Real*>(shared)), index_(place.y * Tile::pitch + place.x) {}

  __device__ void send(const Lanes& own) {
    for_parcels([&]<Parcel P>() {
      Pack<Real, P.count> pack;
#pragma unroll
      for (int i = 0; i < P.count; ++i) pack.at[i] = own[P.lane[i]].f[P.link[i]];
      slot<P>(0) = pack;
    });
  }

  // After a barrier: the populations that reach this thread's columns.
  [[nodiscard]] __device__ Lanes receive(const Lanes& own) const {
    Lanes arrived = own;
    const auto deliver = [&](int link, int lane, Real value) {
      arrived[wrap(lane + direction(link).x, Tile::lanes)].f[link] = value;
    };
#pragma unroll
    for (int i = 0; i < Tile::lanes * sideways_links; ++i)
      deliver(i / Tile::lanes, i % Tile::lanes, own[i % Tile::lanes].f[i / Tile::lanes]);
    for_parcels([&]<Parcel P>() {
      const auto pack = slot<P>(-P.dx - P.dy * Tile::pitch);
#pragma unroll
      for (int i = 0; i < P.count; ++i) deliver(P.link[i], P.lane[i], pack.at[i]);
    });
    return arrived;
  }

  // `own` again, with what was sent read back, so that it need not wait in registers.
  [[nodiscard]] __device__ Lanes recall(Lanes own) const {
    for_parcels([&]<Parcel P>() {
      const auto pack = slot<P>(0);
#pragma unroll
      for (int i = 0; i < P.count; ++i) own[P.lane[i]].f[P.link[i]] = pack.at[i];
    });
    return own;
  }

  __device__ void swap_buffers() { buffer_ = buffer_size - buffer_; }

 private:
  template <int I = 0, class Act>
  __device__ __forceinline__ static void for_parcels(const Act& act) {
    if constexpr (I < parcels.count) {
      act.template operator()<parcels.all[I]>();
      for_parcels<I + 1>(act);
    }
  }

  template <Parcel P>
  [[nodiscard]] __device__ Pack<Real, P.count>& slot(int shift) const {
    Real* first = shared_ + buffer_ + P.start * Tile::threads;
    return reinterpret_cast<Pack<Real, P.count>*>(first)[index_ + shift];
  }

  Real* shared_;
  int index_;
  int buffer_ = 0;
};

}  // namespace spillway::lbm
