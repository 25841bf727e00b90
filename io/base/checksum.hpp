#pragma once

#include <xxhash.h>

#include <cstdint>
#include <span>

namespace spillway {

using Checksum = std::uint64_t;

// 64-bit XXH3. Checkpoints store these, so the function may never change.
template <class Range>
Checksum checksum(const Range& range) {
  const auto bytes = std::as_bytes(std::span(range));
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace spillway
