// The physics of one shot: its fields, its kernels and its start.
#pragma once

#include "sim/physics/stencil/stencil_physics.hpp"
#include "sim/physics/wave/density.hpp"

namespace spillway::wave {

class Acoustics final : public stencil::StencilPhysics {
 public:
  Acoustics(Problem& problem, Shot shot);

  [[nodiscard]] const Shot& shot() const { return shot_; }
  // It names no field unless the density varies.
  [[nodiscard]] FieldId density() const { return density_; }
  [[nodiscard]] Quantity pressure() const;

  PhysicsSpec add_step();

  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* launcher) const override;
  void write_constants(const FieldViews& views, PlaneRange planes) const override;
  void write_initial_state(const FieldViews& views, PlaneRange planes) const override;

 private:
  void add_layers();
  // What the layers' kernels move in a step, for each sample of the grid.
  [[nodiscard]] double layer_bytes() const;

  Shot shot_;
  FieldId previous_, courant_, density_, sides_, ends_;
  mutable DensityWeights weights_;
};

}  // namespace spillway::wave
