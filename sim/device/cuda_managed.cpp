// Every managed-memory call that the program makes.
#include "io/base/error.hpp"
#include "sim/device/cuda.hpp"

namespace spillway::cuda {
namespace {

#if CUDART_VERSION >= 13000
cudaMemLocation location(int ordinal) {
  if (ordinal == cudaCpuDeviceId) return {.type = cudaMemLocationTypeHost, .id = 0};
  return {.type = cudaMemLocationTypeDevice, .id = ordinal};
}

cudaError_t migrate(ManagedMemory::Range range, int ordinal, cudaStream_t stream) {
  return cudaMemPrefetchAsync(range.data(), range.size(), location(ordinal), 0, stream);
}
#else
int location(int ordinal) { return ordinal; }

cudaError_t migrate(ManagedMemory::Range range, int ordinal, cudaStream_t stream) {
  return cudaMemPrefetchAsync(range.data(), range.size(), ordinal, stream);
}
#endif

void advise(ManagedMemory::Range range, cudaMemoryAdvise advice, int ordinal) {
  check(cudaMemAdvise(range.data(), range.size(), advice, location(ordinal)),
        "advising on managed memory");
}

class CudaManagedMemory final : public ManagedMemory {
 public:
  CudaManagedMemory(int ordinal, const Streams& streams) : ordinal_(ordinal), streams_(&streams) {}

  Buffer allocate(Index bytes) override {
    if (bytes == 0) return {};
    // The plan has been checked already; this is the last line of defence for a shared card.
    int concurrent = 0;
    check(cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, ordinal_),
          "reading its attributes");
    require_managed("this GPU", concurrent != 0, allocated_ += bytes);
    void* data = nullptr;
    check(cudaMallocManaged(&data, bytes, cudaMemAttachGlobal), "allocating managed memory");
    Buffer buffer(data, bytes, cudaFree);
    advise(buffer.bytes(), cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);
    advise(buffer.bytes(), cudaMemAdviseSetAccessedBy, ordinal_);
    return buffer;
  }

  void mark_read_only(Range range) override { advise(range, cudaMemAdviseSetReadMostly, ordinal_); }

  void prefetch(Range range) override {
    check(migrate(range, ordinal_, (*streams_)[Stream::upload]), "prefetching managed memory");
  }

  void evict(Range range) override {
    check(migrate(range, cudaCpuDeviceId, (*streams_)[Stream::download]),
          "evicting managed memory");
  }

  // Unsetting the advice collapses the copies onto the preferred location, which is the host.
  void drop_duplicates(Range range) override {
    advise(range, cudaMemAdviseUnsetReadMostly, ordinal_);
    mark_read_only(range);
  }

 private:
  int ordinal_;
  const Streams* streams_;
  Index allocated_ = 0;
};

}  // namespace

std::unique_ptr<ManagedMemory> make_managed_memory(int ordinal, const Streams& streams) {
  return std::make_unique<CudaManagedMemory>(ordinal, streams);
}

}  // namespace spillway::cuda
