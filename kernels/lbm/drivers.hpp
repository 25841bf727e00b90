// The flow solver's two drivers. They run the same arithmetic in the same order.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

std::unique_ptr<Kernels> cpu_kernels(const Lattice& lattice);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Lattice& lattice, Launcher& launcher);

}  // namespace spillway::lbm
