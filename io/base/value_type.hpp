// The types of the numbers in fields and files.
#pragma once

#include <array>

#include "kernels/common/hd.hpp"

namespace spillway {

enum class ValueType : std::uint8_t { u8, i16, u32, i64, u64, f32, f64 };

constexpr int size_of(ValueType type) {
  return std::array{1, 2, 4, 8, 8, 4, 8}.at(static_cast<std::size_t>(type));
}

}  // namespace spillway
