// The absorbing layers on the GPU.
#pragma once

#include "kernels/common/launcher.hpp"
#include "kernels/wave/layer_launch.hpp"

namespace spillway::wave {

template <class Real, int Axis>
__global__ void __launch_bounds__(layer_threads)
    absorb(const __grid_constant__ LayerLaunch<Real, Axis> launch) {
  await_previous_kernel();
  launch.absorb(blockIdx.x, threadIdx.x);
}

template <class Real>
class GpuLayers {
 public:
  GpuLayers(const Medium& medium, Extent cells, Launcher& launcher)
      : cells_(cells),
        x_(medium, cells, launcher),
        y_(medium, cells, launcher),
        z_(medium, cells, launcher) {}

  // The axes take turns, since their layers overlap along the grid's edges.
  void operator()(const StageTask& task) const {
    x_.launch(cells_, task), y_.launch(cells_, task), z_.launch(cells_, task);
  }

 private:
  template <int Axis>
  struct Across {
    Across(const Medium& medium, Extent cells, Launcher& launcher)
        : layer(medium, cells, Axis), kernel(launcher, absorb<Real, Axis>, layer_threads) {}

    void launch(Extent cells, const StageTask& task) const {
      if (layer.slots.count() == 0) return;
      const LayerLaunch<Real, Axis> work(layer, cells, task);
      kernel.launch_blocks(work.blocks(), work);
    }

    Layer<Real> layer;
    GpuKernel<LayerLaunch<Real, Axis>> kernel;
  };

  Extent cells_;
  Across<0> x_;
  Across<1> y_;
  Across<2> z_;
};

}  // namespace spillway::wave
