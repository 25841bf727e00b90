// Managed memory: pages that move between the host and the device.
#pragma once

#include <optional>
#include <string>

#include "sim/device/buffer.hpp"

namespace spillway {

// The driver migrates blocks of up to this size.
constexpr Index managed_block_bytes = Index{2} << 20;

struct Residency {
  Index bytes_to_device = 0, bytes_to_host = 0;
  Index faults = 0;  // Blocks that a kernel touched while they were not on the device.
  Index peak_bytes = 0;
};

class ManagedMemory {
 public:
  using Range = std::span<std::byte>;

  virtual ~ManagedMemory() = default;

  // The pages prefer the host and are mapped on the device, so a kernel that meets one before its
  // prefetch reads it over the link, and no page moves unless it is told to.
  virtual Buffer allocate(Index bytes) = 0;

  // From now on a prefetch or a kernel's read duplicates these pages on the device, and nothing
  // needs writing back.
  virtual void mark_read_only(Range range) = 0;

  virtual void prefetch(Range range) = 0;  // On the upload stream.
  virtual void evict(Range range) = 0;     // On the download stream.

  // Eviction cannot remove the device's duplicate of a read-only page; this does. It acts at once,
  // so the kernels that read the range must have finished.
  virtual void drop_duplicates(Range range) = 0;

  // Only the CPU's model follows what kernels touch, and knows the outcome.
  virtual void touch(Range /*range*/, bool /*writes*/) {}
  [[nodiscard]] virtual std::optional<Residency> residency() const { return {}; }
};

// Throws unless a process may allocate this much managed memory on such a device.
void require_managed(const std::string& device, bool can_oversubscribe, Index bytes);

}  // namespace spillway
