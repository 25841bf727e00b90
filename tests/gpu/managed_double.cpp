// Stands in for CUDA's managed-memory calls. It hands out plain allocations, and ends the program
// if an argument breaks the documented contract or the design. Kernels, streams and events stay
// real.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "sim/device/managed.hpp"

namespace {

using spillway::Index;
using spillway::managed_block_bytes;

#if CUDART_VERSION >= 13000
using Location = cudaMemLocation;
#else
using Location = int;
#endif

void require(bool holds, const char* rule) {
  if (holds) return;
  fmt::print(stderr, "managed double: broken rule: {}\n", rule);
  std::abort();
}

bool is_host(Location location) {
  int current = 0;
  cudaGetDevice(&current);
#if CUDART_VERSION >= 13000
  const bool host = location.type == cudaMemLocationTypeHost;
  require(host || (location.type == cudaMemLocationTypeDevice && location.id == current),
          "a location is the host or this device");
#else
  const bool host = location == cudaCpuDeviceId;
  require(host || location == current, "a location is the host or this device");
#endif
  return host;
}

struct Allocation {
  Index bytes = 0;
  bool prefers_host = false, mapped_on_device = false, read_only = false;
  std::set<Index> on_device;  // Blocks.
};

struct Ledger {
  std::map<const char*, Allocation> allocations;
  Index prefetches = 0, evictions = 0, peak_blocks = 0;

  // The limit guards real managed allocations, and this program cannot make one.
  Ledger() noexcept { ::unsetenv("SPILLWAY_MANAGED_LIMIT"); }
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() {
    std::fprintf(stderr, "managed double: %ld prefetches, %ld evictions, peak %ld bytes\n",
                 prefetches, evictions, peak_blocks * managed_block_bytes);
  }

  // Calls `act(allocation, block)` for the blocks of a range.
  template <class Act>
  void for_blocks(const void* pointer, std::size_t count, const Act& act) {
    const auto* start = static_cast<const char*>(pointer);
    auto found = allocations.upper_bound(start);
    require(found != allocations.begin(), "a range is in managed memory");
    auto& [base, allocation] = *--found;
    const Index begin = start - base, end = begin + static_cast<Index>(count);
    require(count > 0 && end <= allocation.bytes,
            "a range is not empty, and lies in one allocation");
    require(begin % managed_block_bytes == 0 &&
                (end % managed_block_bytes == 0 || end == allocation.bytes),
            "a range is whole blocks");
    for (Index at = begin; at < end; at += managed_block_bytes) act(allocation, at);
    Index blocks = 0;
    for (const auto& entry : allocations) blocks += std::ssize(entry.second.on_device);
    peak_blocks = std::max(peak_blocks, blocks);
  }
} ledger;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

cudaError_t __wrap_cudaMallocManaged(void** pointer, std::size_t size, unsigned flags) {
  require(pointer != nullptr && size > 0, "an allocation has a size");
  require(flags == cudaMemAttachGlobal, "every stream may use an allocation");
  const cudaError_t status = cudaMalloc(pointer, size);
  if (status != cudaSuccess) return status;
  ledger.allocations[static_cast<char*>(*pointer)] = {.bytes = static_cast<Index>(size)};
  cudaMemset(*pointer, 0, size);
  return cudaDeviceSynchronize();
}

cudaError_t __wrap_cudaMemAdvise(const void* pointer, std::size_t count, cudaMemoryAdvise advice,
                                 Location location) {
  ledger.for_blocks(pointer, count, [&](Allocation& allocation, Index block) {
    if (advice == cudaMemAdviseSetPreferredLocation) {
      allocation.prefers_host = is_host(location);
    } else if (advice == cudaMemAdviseSetAccessedBy) {
      allocation.mapped_on_device = !is_host(location);
    } else if (advice == cudaMemAdviseSetReadMostly) {
      allocation.read_only = true;
    } else {
      require(advice == cudaMemAdviseUnsetReadMostly && allocation.read_only,
              "only known advice is given");
      allocation.on_device.erase(block);
    }
  });
  return cudaSuccess;
}

cudaError_t __wrap_cudaMemPrefetchAsync(const void* pointer, std::size_t count, Location location,
#if CUDART_VERSION >= 13000
                                        unsigned flags,
#endif
                                        cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  require(flags == 0, "a prefetch has no flags");
#endif
  unsigned stream_flags = 0;
  require(stream != nullptr && cudaStreamGetFlags(stream, &stream_flags) == cudaSuccess &&
              stream_flags == cudaStreamNonBlocking,
          "a prefetch is on a stream of its own");
  const bool evicts = is_host(location);
  ++(evicts ? ledger.evictions : ledger.prefetches);
  ledger.for_blocks(pointer, count, [&](Allocation& allocation, Index block) {
    require(allocation.prefers_host && allocation.mapped_on_device,
            "advice comes before a prefetch");
    if (evicts) {
      require(!allocation.read_only, "read-only blocks are dropped, not evicted");
      require(allocation.on_device.erase(block) == 1, "only what was prefetched is evicted");
    } else {
      allocation.on_device.insert(block);
    }
  });
  return cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
