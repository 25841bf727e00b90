#include "kernels/common/cpu_loops.hpp"
#include "kernels/heat/drivers.hpp"
#include "kernels/stencil/cpu_driver.hpp"

namespace spillway::heat {

std::unique_ptr<Kernels> cpu_kernels(const Medium& medium, const stencil::Setup& setup) {
  return with_stencil(medium, setup.fp64,
                      [&](const auto& physics) { return stencil::drive_on_cpu(physics, setup); });
}

FaceSummer cpu_face_summer() { return CpuLoops::Lines<FaceLines>(nullptr); }

}  // namespace spillway::heat
