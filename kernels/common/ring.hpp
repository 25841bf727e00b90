// A borrowed ring of planes.
#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/common/hd.hpp"

namespace spillway {

constexpr int max_rings = 6;

// Plane z lies in slot (z - origin) mod slots, laid out [field][y][x].
struct RingView {
  std::byte* data = nullptr;
  Index plane_bytes = 0;
  int slots = 1;
  int origin = 0;

  [[nodiscard]] SPILLWAY_HD int slot_of(int z) const { return wrap(z - origin, slots); }
  [[nodiscard]] SPILLWAY_HD int slot_after(int slot) const {
    return slot + 1 == slots ? 0 : slot + 1;
  }

  template <class T = std::byte>
  [[nodiscard]] SPILLWAY_HD T* slot(int index) const {
    return reinterpret_cast<T*>(data + index * plane_bytes);
  }

  template <class T = std::byte>
  [[nodiscard]] SPILLWAY_HD T* plane(int z) const {
    return slot<T>(slot_of(z));
  }
};
static_assert(std::is_trivially_copyable_v<RingView>);

// One lap of a ring, from the plane `lowest` up. It wraps at most once, which spares a division.
template <class T>
class RingLap {
 public:
  SPILLWAY_HD RingLap(const RingView& ring, int lowest)
      : ring_(ring), shift_(ring.slot_of(lowest) - lowest) {}

  SPILLWAY_HD T* operator[](int z) const {
    const auto slot = static_cast<unsigned>(z + shift_), wrapped = slot - ring_.slots;
    const auto bytes = static_cast<std::uint64_t>(ring_.plane_bytes);
    return reinterpret_cast<T*>(ring_.data + (wrapped < slot ? wrapped : slot) * bytes);
  }

 private:
  RingView ring_;
  int shift_;
};

}  // namespace spillway
