// What a stencil's driver needs besides the stencil.
#pragma once

#include <memory>

#include "kernels/common/launcher.hpp"
#include "kernels/stencil/injection.hpp"

namespace spillway::stencil {

struct Setup {
  Bounds bounds;
  Box monitored;
  bool fp64 = false;
  Signals signals;
};

// Returns `use(Real{})`.
template <class Use>
auto with_real(bool fp64, const Use& use) {
  return fp64 ? use(double{}) : use(float{});
}

}  // namespace spillway::stencil
