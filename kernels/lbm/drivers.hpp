// The flow solver's drivers, for dense planes and for packed ones. They run the same arithmetic in
// the same order.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "kernels/lbm/extrapolation.hpp"
#include "kernels/lbm/load.hpp"
#include "kernels/lbm/timed_faces.hpp"

namespace spillway::lbm {

// The loads of the latest step, on each part, in each of a range of planes.
struct LoadTask {
  BoundaryList cells;  // Those of the planes, in order of z.
  PlaneRange planes;
  int parts;
  Load* loads;    // [plane][part], and zero so far.
  Load* scratch;  // As many on the device, which are zero before and after.
};

class FlowKernels : public Kernels {
 public:
  virtual void sum_loads(const LoadTask& /*task*/) {}

  // For the steps from now on. The lattice must be one that `is_extrapolated`.
  void set_extrapolation(Extrapolation extrapolation) { extrapolation_ = extrapolation; }

  // These are on the device, and may change between passes. See `Feedback`.
  void set_steady_densities(const SteadyDensity* densities) { densities_ = densities; }
  void set_refunds(const float* refunds) { refunds_ = refunds; }

 protected:
  [[nodiscard]] Feedback feedback(const Lattice& lattice, Index step) const {
    return {lattice.quiet.at(step, densities_), refunds_};
  }
  [[nodiscard]] Extrapolation extrapolation() const { return extrapolation_; }

 private:
  Extrapolation extrapolation_;
  const SteadyDensity* densities_ = nullptr;
  const float* refunds_ = nullptr;
};

constexpr int fused_steps = 2, longest_fused_column = 128;

// Whether the GPU can take `fused_steps` at once: nothing but the bulk kernel may act on a step.
inline bool can_fuse_steps(const Lattice& lattice, const TimedValues* timed) {
  return lattice.precision == Precision::fp32 && !lattice.has_mask && !lattice.averaging.is_on &&
         (timed == nullptr || timed->acceleration.empty());
}

// `timed` may be null, and is read at each step.
std::unique_ptr<Kernels> cpu_kernels(const Lattice& lattice, const TimedValues* timed);
std::unique_ptr<Kernels> cpu_pore_kernels(const Lattice& lattice);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Lattice& lattice, const TimedValues* timed,
                                     Launcher& launcher);
std::unique_ptr<Kernels> gpu_pore_kernels(const Lattice& lattice, Launcher& launcher);

}  // namespace spillway::lbm
