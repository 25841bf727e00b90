// The image of a [permeability] table, on the lattice. Only pores that carry flow hold fluid.
#pragma once

#include "sim/geometry/pore_image.hpp"
#include "sim/physics/lbm/flow.hpp"

namespace spillway::lbm {

// Creeping flow does not depend on the fluid. Water gives the outputs their units.
constexpr double water_viscosity = 1e-6, water_density = 1000;

class Rock final : public FlowGeometry {
 public:
  Rock(const Setting& table, int axis);

  [[nodiscard]] const PoreImage& image() const { return image_; }
  [[nodiscard]] int axis() const { return axis_; }
  [[nodiscard]] bool is_periodic() const { return periodic_; }
  [[nodiscard]] double pressure_gradient() const {
    return water_density * lattice.fluid64.force[axis_] * units.acceleration();
  }

  Facts prepare(const Domain& domain) override;

  // These need `prepare`.
  [[nodiscard]] const BitPlanes* wet_cells() const override { return &pores_; }
  [[nodiscard]] Index wet_count() const override { return connected_count_; }
  [[nodiscard]] double porosity() const { return share(pore_count_); }
  [[nodiscard]] double connected_porosity() const { return share(connected_count_); }

 private:
  void choose_layout(const Setting& setting);
  [[nodiscard]] Facts image_warnings(const Domain& domain, Index not_finite) const;
  [[nodiscard]] double share(Index count) const {
    return static_cast<double>(count) / static_cast<double>(lattice.cells.volume());
  }

  int axis_;
  bool periodic_;
  PoreImage image_;
  BitPlanes pores_;  // The connected ones.
  Index pore_count_ = -1, connected_count_ = -1;
};

}  // namespace spillway::lbm
