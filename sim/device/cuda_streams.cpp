#include "io/base/error.hpp"
#include "sim/device/cuda.hpp"

namespace spillway::cuda {
namespace {

class CudaEvent final : public Event {
 public:
  CudaEvent(cudaEvent_t event, const Streams& streams) : event_(event), streams_(&streams) {}
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() override { cudaEventDestroy(event_); }

  void record(Stream stream) override {
    check(cudaEventRecord(event_, (*streams_)[stream]), "recording an event");
  }
  void hold(Stream stream) const override {
    check(cudaStreamWaitEvent((*streams_)[stream], event_), "ordering two streams");
  }
  void wait() const override { check(cudaEventSynchronize(event_), "waiting for an event"); }

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(
        cudaEventElapsedTime(&milliseconds, dynamic_cast<const CudaEvent&>(earlier).event_, event_),
        "timing an event");
    return milliseconds * 1e-3;
  }

 private:
  cudaEvent_t event_;
  const Streams* streams_;
};

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw failure("the GPU failed while {}: {} ({}); {}", action, cudaGetErrorString(status),
                cudaGetErrorName(status),
                status == cudaErrorMemoryAllocation
                    ? "another process may be using the card, so set a lower memory.device_budget"
                    : "set CUDA_LOG_FILE=stderr to see what the driver says");
}

bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

Streams::Streams() {
  for (cudaStream_t& stream : streams_) {
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  }
}

Streams::~Streams() {
  for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
}

std::unique_ptr<Event> own_event(cudaEvent_t event, const Streams& streams) {
  return std::make_unique<CudaEvent>(event, streams);
}

}  // namespace spillway::cuda
