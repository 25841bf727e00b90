// A density that varies. The state is then u = p / s, with s = sqrt(rho / least rho), since
//
//   rho div(grad(p) / rho) = s (laplacian(u) - u s laplacian(1 / s))
//
// (Bergmann 1946, J. Acoust. Soc. Am. 17, 329). So the stencil keeps its outer weights and its
// order, and only its central weight differs from sample to sample. That is the same as joining
// each pair of samples through the geometric mean of their densities.
#pragma once

#include "kernels/stencil/totals.hpp"

namespace spillway::wave {

// The stencil's negative weights let waves grow in some models with a ratio of about 16.
constexpr double most_density_ratio = 10;

// A plane of this ring holds the central weights, and then s.
constexpr int density_ring = 3;

template <class Real>
SPILLWAY_HD Real* pressure_scales(const RingView& density, int z) {
  return reinterpret_cast<Real*>(density.plane(z) + density.plane_bytes / 2);
}

// As `stencil::BoxCells`, for the pressure.
template <class Real>
struct ScaledCells : stencil::BoxCells<Real> {
  using Unscaled = stencil::BoxCells<Real>;

  struct Plane {
    typename Unscaled::Plane state;
    const Real* scales;

    SPILLWAY_HD stencil::Totals operator()(Index cell) const {
      const unsigned place = state.place(cell);
      return stencil::Totals::of(state.corner[place] * scales[place]);
    }
  };

  RingView density;

  ScaledCells(const SumTask& task, Extent cells, const Box& box)
      : Unscaled(task, cells, box), density(task.rings[density_ring]) {}

  [[nodiscard]] SPILLWAY_HD Plane plane(int z) const {
    return {Unscaled::plane(z), pressure_scales<Real>(density, z) + this->corner};
  }
};

}  // namespace spillway::wave
