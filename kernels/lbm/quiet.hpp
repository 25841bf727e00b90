// Keeps sound out of a wind tunnel. Walls and inlets start with the fluid's own velocity and ease
// into theirs, and inlets give way to sound in place of reflecting it.
#pragma once

#include "kernels/lbm/d3q19.hpp"

namespace spillway::lbm {

constexpr float sound_speed = 0.57735027F;

// The density that an inlet cell would have without sound. It moves from the one value to the other
// in each period.
struct SteadyDensity {
  float from = 0, to = 0;
};

// What a step needs to know of it.
struct QuietStep {
  float started = 1;  // How far the walls have taken on their own velocity.
  float share_of_period = 0;
  const SteadyDensity* inlets = nullptr;

  // Makes an inlet give way at the speed of the fluid in a plane wave that leaves. The wave's
  // density is the mean of those before and after the step; with the first alone it is unstable.
  template <class Real>
  SPILLWAY_HD void absorb(int inlet, int face, Real density_before,
                          Populations<Real>& incoming) const {
    const SteadyDensity steady = inlets[inlet];
    Real both = density_before;
    SPILLWAY_UNROLL
    for (const Real population : incoming.f) both += population;
    const Real wave = both / 2 - fused(share_of_period, steady.to - steady.from, steady.from);
    const Real speed = sound_speed / (1 + sound_speed / 2) * wave;
    SPILLWAY_UNROLL
    for (int i = 0; i < links; ++i) {
      const Direction c = direction(i);
      const int along = face / 2 == 0 ? c.x : (face / 2 == 1 ? c.y : c.z);
      if (along == (face % 2 == 0 ? 1 : -1))
        incoming.f[i] -= static_cast<Real>(6 * link_weight(i)) * speed;
    }
  }
};

struct Quiet {
  Index ramp_steps = 0;  // None unless the tunnel is quiet.
  Index period = 1;      // In steps, of the updates to the steady densities.

  [[nodiscard]] bool is_on() const { return ramp_steps > 0; }

  // The ramp has no jump in its slope or its curvature, either of which would make sound.
  [[nodiscard]] QuietStep at(Index step, const SteadyDensity* inlets) const {
    const double x =
        step < ramp_steps ? static_cast<double>(step) / static_cast<double>(ramp_steps) : 1;
    return {static_cast<float>(x * x * x * (10 + x * (6 * x - 15))),
            static_cast<float>((step - 1) % period + 1) / static_cast<float>(period), inlets};
  }
};

}  // namespace spillway::lbm
