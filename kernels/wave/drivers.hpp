// The wave solver's two drivers. They run the same arithmetic in the same order.
#pragma once

#include "kernels/stencil/setup.hpp"
#include "kernels/wave/sampling.hpp"
#include "kernels/wave/stencil.hpp"

namespace spillway::wave {

// Queues its work behind the kernels.
using Sampler = std::function<void(const Sampling&)>;

std::unique_ptr<Kernels> cpu_kernels(const Medium& medium, const stencil::Setup& setup);
Sampler cpu_sampler(bool fp64);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Medium& medium, const stencil::Setup& setup,
                                     Launcher& launcher);
Sampler gpu_sampler(bool fp64, Launcher& launcher);

}  // namespace spillway::wave
