#include "kernels/stencil/cpu_driver.hpp"
#include "kernels/wave/cpu_layers.hpp"
#include "kernels/wave/drivers.hpp"

namespace spillway::wave {
namespace {

template <class Real>
void sample_on_cpu(const Sampling& task) {
#pragma omp parallel for if (task.count > 1024)
  for (Index i = 0; i < task.count; ++i) task.sample<Real>(i);
}

}  // namespace

std::unique_ptr<Kernels> cpu_kernels(const Medium& medium, const stencil::Setup& setup) {
  return with_stencil(medium, setup.fp64, [&]<class Physics>(const Physics& physics) {
    return with_layers<CpuLayers<typename Physics::Real>>(
        std::make_unique<stencil::CpuDriver<Physics, typename Physics::Cells>>(physics, setup),
        medium, setup.bounds.cells);
  });
}

Sampler cpu_sampler(bool fp64) { return fp64 ? sample_on_cpu<double> : sample_on_cpu<float>; }

}  // namespace spillway::wave
