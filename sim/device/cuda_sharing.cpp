#include <bit>

#include "sim/device/cuda.hpp"

namespace spillway::cuda {
namespace {

class CudaSharing final : public Sharing {
 public:
  explicit CudaSharing(const Streams& streams) : streams_(&streams) {}

  std::optional<IpcHandle> share(const Buffer& buffer) override {
    cudaIpcMemHandle_t handle{};
    if (!succeeded(cudaIpcGetMemHandle(&handle, buffer.data()))) return {};
    return std::bit_cast<IpcHandle>(handle);
  }

  std::unique_ptr<Event> shared_event(IpcHandle& handle) override {
    cudaEvent_t event = nullptr;
    if (!succeeded(
            cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventInterprocess))) {
      return nullptr;
    }
    auto owned = own_event(event, *streams_);
    cudaIpcEventHandle_t named{};
    if (!succeeded(cudaIpcGetEventHandle(&named, event))) return nullptr;
    handle = std::bit_cast<IpcHandle>(named);
    return owned;
  }

  std::optional<Buffer> open_buffer(const IpcHandle& handle) override {
    void* data = nullptr;
    if (!succeeded(cudaIpcOpenMemHandle(&data, std::bit_cast<cudaIpcMemHandle_t>(handle),
                                        cudaIpcMemLazyEnablePeerAccess))) {
      return {};
    }
    return Buffer(data, 0, cudaIpcCloseMemHandle);
  }

  std::unique_ptr<Event> open_event(const IpcHandle& handle) override {
    cudaEvent_t event = nullptr;
    if (!succeeded(cudaIpcOpenEventHandle(&event, std::bit_cast<cudaIpcEventHandle_t>(handle)))) {
      return nullptr;
    }
    return own_event(event, *streams_);
  }

 private:
  const Streams* streams_;
};

}  // namespace

std::unique_ptr<Sharing> make_sharing(const Streams& streams) {
  return std::make_unique<CudaSharing>(streams);
}

}  // namespace spillway::cuda
