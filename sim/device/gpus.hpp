// The GPUs that this process can see. A build without CUDA sees none.
#pragma once

#include <vector>

#include "sim/device/device.hpp"

namespace spillway {

struct GpuFacts {
  std::string name;
  int capability = 0;  // 90 for sm_90.
  Index memory_bytes = 0;
  bool can_oversubscribe = false;
  std::vector<int> peers;  // The other GPUs whose memory it can reach.
};

struct GpuSurvey {
  std::vector<GpuFacts> gpus;
  std::string why_none;
  std::string driver, runtime, module_loading;
};

GpuSurvey survey_gpus();

std::unique_ptr<Device> open_gpu(int ordinal);

}  // namespace spillway
