// A box with its faces and bodies, on the lattice.
#pragma once

#include "sim/physics/lbm/boundary_cells.hpp"
#include "sim/physics/lbm/box_deck.hpp"
#include "sim/physics/lbm/flow.hpp"

namespace spillway::lbm {

class BoxGeometry final : public FlowGeometry {
 public:
  explicit BoxGeometry(const Deck& deck);

  [[nodiscard]] const BoxDeck& box() const { return box_; }
  [[nodiscard]] Index last_step() const { return last_step_; }
  [[nodiscard]] bool has_bodies() const { return !box_.obstacles.bodies().empty(); }
  [[nodiscard]] Boundaries boundaries() const {
    return {box_.grid,  lattice,        units,         box_.patches, box_.moving,  box_.pressures,
            box_.timed, box_.obstacles, box_.modelled, box_.quiet,   box_.velocity};
  }
  [[nodiscard]] LinkWalls link_walls() const { return boundaries().link_walls(); }

  // Has `prepare` do this too, once the solids are known.
  void then(std::function<Facts(const Domain&)> work) { later_.push_back(std::move(work)); }

  Facts prepare(const Domain& domain) override;
  [[nodiscard]] std::optional<Picture> preview() const override;

  // These need `prepare`. The loads are those of `buoyancy`, or none if the fluid has no weight.
  [[nodiscard]] const std::vector<double>& steady_loads() const { return steady_loads_; }
  [[nodiscard]] const BitPlanes* wet_cells() const override {
    return has_bodies() ? &box_.obstacles.wet() : nullptr;
  }
  [[nodiscard]] Index wet_count() const override;
  [[nodiscard]] const TimedValues* timed() const override { return &timed_; }

 private:
  BoxDeck box_;
  Index last_step_ = never;
  std::vector<double> steady_loads_;
  TimedValues timed_;
  std::vector<std::function<Facts(const Domain&)>> later_;
};

}  // namespace spillway::lbm
