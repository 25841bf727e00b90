#include "kernels/common/gpu_loops.cuh"
#include "kernels/thermal/driver.hpp"

namespace spillway::thermal {

std::unique_ptr<Kernels> gpu_kernels(const Setup& setup, Launcher& launcher) {
  return make_driver<GpuLoops>(setup, &launcher);
}

}  // namespace spillway::thermal
