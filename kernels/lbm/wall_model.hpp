// Stands in for a boundary layer that is thinner than a cell. The law of the wall gives the
// friction from the flow one cell further out. The cell beside the wall takes the law's eddy
// viscosity, and the wall slips behind that cell by just enough for the two to give that friction.
// In the viscous sublayer the eddy viscosity and the slip both vanish.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "kernels/lbm/wall_law.hpp"

namespace spillway::lbm {

// Makes up for the eddies that the first cells cannot resolve, without which the flow further out
// is too fast. It is fitted to the bulk velocity of a plane channel at a Re_tau of 1000, with 16
// cells to the half height, and holds for Smagorinsky's constant of 0.17.
constexpr float friction_gain = 1.27F;

// The rate of shear that the model keeps at the wall, over the outer speed divided by its height.
template <class Real>
SPILLWAY_HD Real wall_shear_rate(const WallUnits<Real>& outer) {
  return outer.height / (outer.velocity * (1 + outer.eddy_viscosity / friction_gain));
}

// The piece of wall beside a cell, in lattice units.
struct WallPatch {
  float height = 0;        // Of the cell's centre; 0 if the wall is not modelled.
  float normal[3] = {};    // Into the fluid.
  float velocity[3] = {};  // The wall's own.
  // Beside a sharp edge the wall slips only along it, so that the flow can separate there. The
  // direction is zero where several edges meet.
  bool is_near_edge = false;
  float edge[3] = {};
};

template <class Real>
struct WallResponse {
  Real slip[3] = {};
  Real eddy_viscosity = 0;

  // What the slip adds to the population that returns along a link.
  [[nodiscard]] SPILLWAY_HD Real push(int link) const {
    const Direction c = direction(link);
    const Real along =
        add_signed(add_signed(add_signed(Real(0), c.x, slip[0]), c.y, slip[1]), c.z, slip[2]);
    return static_cast<Real>(-6 * link_weight(link)) * along;
  }
};

// The mean flow of a cell's neighbours on the side away from the wall.
template <class Real>
class OuterFlow {
 public:
  SPILLWAY_HD explicit OuterFlow(const WallPatch& patch) : patch_(patch) {}

  // The neighbour from which a link comes.
  SPILLWAY_HD void add(int link, const Moments<Real>& neighbour, bool is_fluid) {
    const Direction c = direction(link);
    const float* n = patch_.normal;
    const Real rise = -add_signed(add_signed(add_signed(0.0F, c.x, n[0]), c.y, n[1]), c.z, n[2]);
    if (!is_fluid || rise <= 0) return;
    const Real weight = static_cast<Real>(link_weight(link)) * rise;
    const Real share = weight * reciprocal(1 + neighbour.rho);
    weight_ += weight;
    rise_ = fused(weight, rise, rise_);
    sum_[0] = fused(share, neighbour.x, sum_[0]);
    sum_[1] = fused(share, neighbour.y, sum_[1]);
    sum_[2] = fused(share, neighbour.z, sum_[2]);
  }

  [[nodiscard]] SPILLWAY_HD WallResponse<Real> response(const Lattice& lattice,
                                                        const Moments<Real>& own) const {
    WallResponse<Real> wall;
    if (patch_.height == 0 || weight_ == 0) return wall;
    Real outer[3] = {sum_[0], sum_[1], sum_[2]}, inner[3] = {own.x, own.y, own.z};
    make_tangential(outer, 1 / weight_);
    make_tangential(inner, reciprocal(1 + own.rho));
    const Real height = patch_.height + rise_ / weight_, viscosity = lattice.wall_viscosity;
    const Real speed = square_root(dot(outer, outer)), reynolds = speed * height / viscosity;
    if (reynolds <= 1) return wall;
    // A cell whose centre lies almost on the wall gets most of its momentum back from the slip, and
    // would run away if that could outpace the outer flow.
    if (const Real inner_speed = square_root(dot(inner, inner)); inner_speed > speed) {
      for (Real& component : inner) component *= speed / inner_speed;
    }

    const WallUnits<Real> law = solve_wall_law(reynolds);
    // The slip must follow the cell's own velocity. If it follows the outer flow, the wall stirs
    // the fluid, and a channel has four times its friction.
    const Real lag = patch_.height / height * wall_shear_rate(law);
    const Real share = law.eddy_viscosity < 1 ? law.eddy_viscosity : 1;
    for (int a = 0; a < 3; ++a) wall.slip[a] = share * fused(-lag, outer[a], inner[a]);
    if (patch_.is_near_edge) {
      const Real along = dot(wall.slip, patch_.edge);
      for (int a = 0; a < 3; ++a) wall.slip[a] = along * patch_.edge[a];
    }
    wall.eddy_viscosity = viscosity * law.eddy_viscosity;
    return wall;
  }

 private:
  template <class Other>
  SPILLWAY_HD static Real dot(const Real (&a)[3], const Other (&b)[3]) {
    return fused(a[0], Real(b[0]), fused(a[1], Real(b[1]), a[2] * b[2]));
  }

  // Scales a vector to a velocity, and leaves its part along the wall, relative to the wall.
  SPILLWAY_HD void make_tangential(Real (&flow)[3], Real scale) const {
    for (int a = 0; a < 3; ++a) flow[a] = fused(flow[a], scale, Real(-patch_.velocity[a]));
    const Real through = dot(flow, patch_.normal);
    for (int a = 0; a < 3; ++a) flow[a] = fused(-through, Real(patch_.normal[a]), flow[a]);
  }

  WallPatch patch_;
  Real weight_ = 0, rise_ = 0, sum_[3] = {};
};

}  // namespace spillway::lbm
