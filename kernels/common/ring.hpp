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

}  // namespace spillway
