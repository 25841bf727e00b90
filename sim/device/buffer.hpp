#pragma once

#include <functional>
#include <memory>
#include <span>

#include "kernels/common/hd.hpp"

namespace spillway {

// Owns a block of memory of any kind.
class Buffer {
 public:
  using Release = std::function<void(std::byte*)>;

  Buffer() = default;
  Buffer(void* data, Index size, Release release)
      : data_(static_cast<std::byte*>(data), std::move(release)), size_(size) {}

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return data_ ? size_ : 0; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), std::size_t(size())}; }

 private:
  std::unique_ptr<std::byte, Release> data_;
  Index size_ = 0;
};

inline Index total_bytes(std::span<const Buffer> buffers) {
  Index bytes = 0;
  for (const Buffer& buffer : buffers) bytes += buffer.size();
  return bytes;
}

}  // namespace spillway
