#include "kernels/common/cpu_loops.hpp"
#include "kernels/thermal/driver.hpp"

namespace spillway::thermal {

std::unique_ptr<Kernels> cpu_kernels(const Setup& setup) {
  return make_driver<CpuLoops>(setup, nullptr);
}

}  // namespace spillway::thermal
