// The gas solver's two drivers. They run the same arithmetic in the same order.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "kernels/euler/stage.hpp"

namespace spillway::euler {

std::unique_ptr<Kernels> cpu_kernels(const Setup& setup);

// Defined only in builds with CUDA.
std::unique_ptr<Kernels> gpu_kernels(const Setup& setup, Launcher& launcher);

// A `Driver` for the set-up's kind of `Stage`.
template <template <class> class Driver, class... Arguments>
std::unique_ptr<Kernels> make_driver(const Setup& setup, Arguments&... arguments) {
  const auto make = [&]<class Scalar, Reconstruction Method>() -> std::unique_ptr<Kernels> {
    if (setup.has_scalar) {
      return std::make_unique<Driver<Stage<Scalar, Method, field::with_scalar>>>(setup,
                                                                                 arguments...);
    }
    return std::make_unique<Driver<Stage<Scalar, Method, field::without_scalar>>>(setup,
                                                                                  arguments...);
  };
  const auto in = [&]<class Scalar>(Scalar) {
    return setup.method == Reconstruction::plm
               ? make.template operator()<Scalar, Reconstruction::plm>()
               : make.template operator()<Scalar, Reconstruction::weno5>();
  };
  return setup.fp64 ? in(double{}) : in(float{});
}

}  // namespace spillway::euler
