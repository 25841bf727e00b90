#include <fmt/format.h>

#include "sim/device/cuda.hpp"
#include "sim/device/gpus.hpp"

namespace spillway {
namespace {

std::string version_text(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

// Linking the driver's library would keep the program from starting without one, so the call is
// looked up through the runtime.
std::string module_loading_mode() {
  constexpr const char* symbol = "cuModuleGetLoadingMode";
  constexpr int eager = 1;
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  const auto status = cudaGetDriverEntryPointByVersion(symbol, &function, 12000, cudaEnableDefault);
#else
  const auto status = cudaGetDriverEntryPoint(symbol, &function, cudaEnableDefault);
#endif
  int mode = 0;
  if (!cuda::succeeded(status) || function == nullptr ||
      reinterpret_cast<int (*)(int*)>(function)(&mode) != 0) {
    return "unknown";
  }
  return mode == eager ? "eager" : "lazy";
}

GpuFacts describe(int ordinal, int count) {
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, ordinal), "describing itself");
  GpuFacts facts{.name = properties.name,
                 .capability = 10 * properties.major + properties.minor,
                 .memory_bytes = static_cast<Index>(properties.totalGlobalMem),
                 .can_oversubscribe = properties.concurrentManagedAccess != 0};
  for (int other = 0; other < count; ++other) {
    int reaches = 0;
    if (other != ordinal && cuda::succeeded(cudaDeviceCanAccessPeer(&reaches, ordinal, other)) &&
        reaches != 0) {
      facts.peers.push_back(other);
    }
  }
  return facts;
}

}  // namespace

GpuSurvey survey_gpus() {
  GpuSurvey survey{.runtime = version_text(CUDART_VERSION)};
  int driver = 0, count = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    survey.why_none = "no NVIDIA driver is installed";
    return survey;
  }
  survey.driver = version_text(driver);
  if (const cudaError_t status = cudaGetDeviceCount(&count);
      !cuda::succeeded(status) || count == 0) {
    survey.why_none = cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
    return survey;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) survey.gpus.push_back(describe(ordinal, count));
  survey.module_loading = module_loading_mode();
  return survey;
}

}  // namespace spillway
