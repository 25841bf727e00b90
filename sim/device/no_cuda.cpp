#include "io/base/error.hpp"
#include "sim/device/gpus.hpp"

namespace spillway {

GpuSurvey survey_gpus() { return {.why_none = "this build has no CUDA"}; }

std::unique_ptr<Device> open_gpu(int /*ordinal*/) { throw failure("this build has no CUDA"); }

}  // namespace spillway
