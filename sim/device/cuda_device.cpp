#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"
#include "io/base/words.hpp"
#include "sim/device/cuda.hpp"
#include "sim/device/gpus.hpp"
#include "sim/device/host_memory.hpp"
#include "sim/device/kernel_cache.hpp"
#include "sim/device/pinned_pieces.hpp"

namespace spillway {
namespace cuda {
namespace {

cudaDeviceProp select(int ordinal) {
  check(cudaSetDevice(ordinal), "starting");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describing itself");
  return properties;
}

int numa_node_of(const cudaDeviceProp& gpu) {
  int node = -1;
  std::ifstream(fmt::format("/sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0/numa_node",
                            gpu.pciDomainID, gpu.pciBusID, gpu.pciDeviceID)) >>
      node;
  return node;
}

// Tests set SPILLWAY_PINNED_PIECE, to have small blocks cut as huge ones are.
Index pinned_piece_bytes() {
  const char* text = std::getenv("SPILLWAY_PINNED_PIECE");
  const Index bytes = parse_bytes(text != nullptr ? text : "").value_or(PinnedPieces::usual_bytes);
  return round_up(std::max<Index>(bytes, 1), 64 * KiB);
}

class PinnedBlock {
 public:
  PinnedBlock(Buffer pages, std::shared_ptr<PinnedPieces> pieces)
      : pages_(std::move(pages)), pieces_(std::move(pieces)) {}
  PinnedBlock(const PinnedBlock&) = delete;
  PinnedBlock& operator=(const PinnedBlock&) = delete;

  ~PinnedBlock() {
    cudaDeviceSynchronize();
    for (std::byte* piece : registered_) cudaHostUnregister(piece);
    pieces_->remove(pages_.bytes());
  }

  std::byte* pin() {
    for (const std::span<std::byte> piece : pieces_->add(pages_.bytes())) {
      const cudaError_t status =
          cudaHostRegister(piece.data(), piece.size(), cudaHostRegisterMapped);
      if (!succeeded(status)) {
        throw failure("cannot pin {} of host memory: {}; check the job's memory and `ulimit -l`",
                      format_bytes(pages_.size()), cudaGetErrorString(status));
      }
      registered_.push_back(piece.data());
    }
    return pages_.data();
  }

 private:
  Buffer pages_;
  std::shared_ptr<PinnedPieces> pieces_;
  std::vector<std::byte*> registered_;
};

class CudaLauncher final : public Launcher, public KernelCompiler {
 public:
  CudaLauncher(const cudaDeviceProp& properties, cudaStream_t stream)
      : properties_(&properties), stream_(stream) {}

  int load(const GpuFunction& function) override {
    cudaFuncAttributes attributes{};
    if (!succeeded(cudaFuncGetAttributes(&attributes, function.address))) {
      throw failure("this build has no code for {}; build with -DCMAKE_CUDA_ARCHITECTURES={}{}",
                    properties_->name, properties_->major, properties_->minor);
    }
    // Code built for an older card does not wait for the kernel before it.
    can_overlap_ = can_overlap_ && attributes.ptxVersion >= 90;
    if (std::cmp_greater(function.shared_bytes, properties_->sharedMemPerBlockOptin)) return 0;
    check(cudaFuncSetAttribute(function.address, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               function.shared_bytes),
          "loading a kernel");
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function.address, function.threads,
                                                        function.shared_bytes),
          "loading a kernel");
    return blocks * properties_->multiProcessorCount;
  }

  void launch(const GpuFunction& function, Index blocks, const void* argument) override {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                    .blockDim = dim3(function.threads),
                                    .dynamicSmemBytes = std::size_t(function.shared_bytes),
                                    .stream = stream_,
                                    .attrs = &overlap,
                                    .numAttrs = can_overlap_ && wants_overlap ? 1U : 0U};
    void* arguments = const_cast<void*>(argument);
    check(cudaLaunchKernelExC(&config, function.address, &arguments), "launching a kernel");
  }

  [[nodiscard]] int most_shared_bytes() const override {
    return static_cast<int>(properties_->sharedMemPerBlockOptin);
  }

  std::vector<std::unique_ptr<CompiledKernel>> compile(
      std::span<const KernelSource> sources, std::span<const SourceFile> headers) override {
    const int architecture = 10 * properties_->major + properties_->minor;
    const LaunchPlace place{stream_, properties_->multiProcessorCount,
                            architecture >= 90 && wants_overlap};
    std::vector<std::unique_ptr<CompiledKernel>> kernels;
    for (const std::string& code : compile_or_recall(sources, headers, architecture))
      kernels.push_back(load_module(code, sources[kernels.size()], place));
    return kernels;
  }

  bool wants_overlap = true;

 private:
  const cudaDeviceProp* properties_;
  cudaStream_t stream_;
  bool can_overlap_ = true;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal)
      : ordinal_(ordinal),
        properties_(select(ordinal)),
        launcher_(properties_, streams_[Stream::compute]),
        gather_(load_gather_kernel(launcher_)),
        copy_(load_copy_kernel(launcher_)),
        sharing_(make_sharing(streams_)) {}

  [[nodiscard]] std::string name() const override { return properties_.name; }
  [[nodiscard]] std::string identity() const override {
    return {std::begin(properties_.uuid.bytes), std::end(properties_.uuid.bytes)};
  }

  // The driver needs room of its own for page tables, events and launch queues.
  [[nodiscard]] Index spare_bytes() const override {
    // Scratch memory that has been freed goes back to the card only now.
    check(cudaStreamSynchronize(streams_[Stream::compute]), "waiting for it");
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "reading its free memory");
    const Index headroom = std::max(256 * MiB, static_cast<Index>(total / 64));
    return std::max<Index>(0, static_cast<Index>(free) - headroom);
  }

  // Cards made for graphics have two FP64 units in each multiprocessor.
  [[nodiscard]] double fp64_rate() const override {
    const auto attribute = [&](cudaDeviceAttr which) {
      int value = 0;
      check(cudaDeviceGetAttribute(&value, which, ordinal_), "reading its attributes");
      return value;
    };
    if (attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) < 16) return INFINITY;
    return 2e3 * properties_.multiProcessorCount * attribute(cudaDevAttrClockRate);
  }

  Buffer allocate(Space space, Index bytes) override {
    if (bytes == 0) return {};
    if (space == Space::host) return pin(allocate_pages(bytes, numa_node_of(properties_)));
    void* data = nullptr;
    if (space == Space::scratch && properties_.memoryPoolsSupported != 0) {
      cudaStream_t stream = streams_[Stream::compute];
      check(cudaMallocAsync(&data, bytes, stream), "allocating scratch memory");
      return {data, bytes, [stream](std::byte* block) { cudaFreeAsync(block, stream); }};
    }
    check(cudaMalloc(&data, bytes), "allocating memory");
    return {data, bytes, cudaFree};
  }

  Buffer pin(Buffer pages) override {
    const Index bytes = pages.size();
    auto block = std::make_shared<PinnedBlock>(std::move(pages), pinned_);
    return {block->pin(), bytes, [block](std::byte*) mutable { block.reset(); }};
  }

  void copy(Stream stream, void* to, const void* from, Index bytes) override {
    for (Index done = 0; done < bytes;) {
      auto* target = static_cast<std::byte*>(to) + done;
      const auto* source = static_cast<const std::byte*>(from) + done;
      const Index count = pinned_->before_cut(target, pinned_->before_cut(source, bytes - done));
      check(cudaMemcpyAsync(target, source, count, cudaMemcpyDefault, streams_[stream]), "copying");
      done += count;
    }
  }
  void copy_by_kernel(void* to, const void* from, Index bytes) override {
    copy_.launch_threads(divide_up(bytes, copy_bytes_per_thread),
                         {static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes});
  }
  void fill(Stream stream, void* to, std::uint8_t value, Index bytes) override {
    check(cudaMemsetAsync(to, value, bytes, streams_[stream]), "filling memory");
  }
  void gather(const Gather& task) override { gather_.launch_threads(task.values(), task); }

  std::unique_ptr<Event> event(bool timed) override {
    cudaEvent_t made = nullptr;
    check(cudaEventCreateWithFlags(&made, timed ? cudaEventDefault : cudaEventDisableTiming),
          "making an event");
    return own_event(made, streams_);
  }
  void synchronize() override { check(cudaDeviceSynchronize(), "running kernels and copies"); }

  void push_range(const char* name) override { nvtxRangePushA(name); }
  void pop_range() override { nvtxRangePop(); }

  Launcher* launcher() override { return &launcher_; }
  Sharing* sharing() override { return sharing_.get(); }

  [[nodiscard]] bool can_oversubscribe() const override {
    return properties_.concurrentManagedAccess != 0;
  }
  std::unique_ptr<ManagedMemory> managed_memory(Index /*capacity*/) override {
    return make_managed_memory(ordinal_, streams_);
  }

  void use_dependent_launch(bool enabled) override { launcher_.wants_overlap = enabled; }

  std::function<void()> record(const std::function<void()>& work) override {
    cudaStream_t stream = streams_[Stream::compute];
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording a graph");
    work();
    check(cudaStreamEndCapture(stream, &graph), "recording a graph");
    const cudaError_t status = cudaGraphInstantiate(&ready, graph, 0);
    cudaGraphDestroy(graph);
    check(status, "preparing a graph");
    return [stream, owned = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
      check(cudaGraphLaunch(owned.get(), stream), "launching a graph");
    };
  }

 private:
  // Registering huge pages is some eight times faster than cudaMallocHost.
  int ordinal_;
  cudaDeviceProp properties_;
  Streams streams_;
  CudaLauncher launcher_;
  GpuKernel<Gather> gather_;
  GpuKernel<Copy> copy_;
  std::unique_ptr<Sharing> sharing_;
  std::shared_ptr<PinnedPieces> pinned_ = std::make_shared<PinnedPieces>(pinned_piece_bytes());
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_gpu(int ordinal) {
  return std::make_unique<cuda::CudaDevice>(ordinal);
}

}  // namespace spillway
