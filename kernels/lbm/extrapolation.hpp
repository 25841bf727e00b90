// Hastens creeping flow to its steady state, and leaves that state as it is.
//
// What is slow is the pressure, which diffuses along the sample. So every so often, each cell's
// density moves on by a share of its change since the time before. That is Nesterov's momentum
// method, and the time to settle then goes as the sample's length instead of its square.
#pragma once

#include "kernels/lbm/lattice.hpp"

namespace spillway::lbm {

struct Extrapolation {
  Index every = 0;  // Steps; 0 for never.
  float gain = 0;

  [[nodiscard]] constexpr bool is_due(Index step) const { return every > 0 && step % every == 0; }
};

template <class Real>
SPILLWAY_HD void extrapolate_density(Real& density, Real& earlier, float gain) {
  const Real change = density - earlier;
  earlier = density;
  density = fused(Real{gain}, change, density);
}

// For a cell of the dense layout, after its step. Rocks are never stored in 16 bits.
template <class Real>
SPILLWAY_HD void extrapolate_cell(const Step& step, const RingView& earlier, float gain, int z,
                                  Index cell) {
  if ((step.mask.plane<MaskByte>(z)[cell] & own_bit) == 0)
    extrapolate_density(step.out.plane<Real>(z)[cell], earlier.plane<Real>(z)[cell], gain);
}

}  // namespace spillway::lbm
