#include "sim/device/host_memory.hpp"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"

namespace spillway {
namespace {

constexpr Index page = 4 * KiB, huge_page = 2 * MiB;

void prefer_node(void* data, Index bytes, int node) {
  if (node < 0 || node >= 63) return;
  const unsigned long nodes = 1UL << node;
  // Only a preference, and containers often forbid the call.
  ::syscall(SYS_mbind, data, bytes, MPOL_PREFERRED, &nodes, 64, 0);
}

}  // namespace

Buffer allocate_pages(Index bytes, int numa_node) {
  if (bytes == 0) return {};
  const Index alignment = bytes >= huge_page ? huge_page : page;
  const std::size_t mapped = round_up(bytes, page) + alignment - page;
  void* start = ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw failure("cannot allocate {} of host memory: {}; use more ranks or a smaller grid",
                  format_bytes(bytes), std::strerror(errno));
  }
  ::madvise(start, mapped, MADV_HUGEPAGE);
  prefer_node(start, static_cast<Index>(mapped), numa_node);
  void* aligned = start;
  std::size_t room = mapped;
  auto* data = static_cast<volatile char*>(std::align(alignment, bytes, aligned, room));
#pragma omp parallel for if (bytes > 8 * MiB)
  for (Index at = 0; at < bytes; at += page) data[at] = 0;
  return {aligned, bytes, [start, mapped](std::byte*) { ::munmap(start, mapped); }};
}

void copy_in_parallel(void* to, const void* from, Index bytes) {
  const Index piece = std::clamp(round_up(bytes / 64, page), 256 * KiB, 64 * MiB);
#pragma omp parallel for if (bytes > 2 * piece)
  for (Index at = 0; at < bytes; at += piece) {
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at,
                std::min(piece, bytes - at));
  }
}

}  // namespace spillway
