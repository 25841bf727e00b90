// The flow solver's two drivers. They run the same arithmetic in the same order.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "kernels/lbm/boundary_cell.hpp"

namespace spillway::lbm {

// The loads of the latest step, on each part, in each of a range of planes.
struct LoadTask {
  const BoundaryCell* cells;  // Those of the planes, in order of z.
  Index count;
  PlaneRange planes;
  int parts;
  Load* loads;  // [plane][part], and zero so far.
};

class FlowKernels : public Kernels {
 public:
  virtual void sum_loads(const LoadTask& task) = 0;
};

std::unique_ptr<Kernels> cpu_kernels(const Lattice& lattice);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Lattice& lattice, Launcher& launcher);

}  // namespace spillway::lbm
