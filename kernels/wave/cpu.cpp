#include "kernels/stencil/cpu_driver.hpp"
#include "kernels/wave/drivers.hpp"

namespace spillway::wave {
namespace {

template <class Real>
void sample_on_cpu(const Sampling& task) {
#pragma omp parallel for if (task.count > 1024)
  for (Index i = 0; i < task.count; ++i) {
    const Patch patch = task.patches[i];
    task.values[i] =
        task.value(task.pressure.plane<Real>(patch.z), task.footprints[patch.footprint]);
  }
}

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Medium& medium, const stencil::Setup& setup) {
  return stencil::with_real(setup.fp64, [&](auto zero) {
    return stencil::drive_on_cpu(Stencil<decltype(zero)>(medium), setup);
  });
}

Sampler cpu_sampler(bool fp64) { return fp64 ? sample_on_cpu<double> : sample_on_cpu<float>; }

}  // namespace spillway::wave
