// The user's equations as a physics of the engine.
#pragma once

#include "kernels/pde/totals.hpp"
#include "sim/model/model.hpp"
#include "sim/physics/pde/sampler.hpp"
#include "sim/physics/pde/steppers.hpp"

namespace spillway::pde {

class Equations final : public Physics {
 public:
  explicit Equations(const Deck& deck);
  Equations(const Equations&) = delete;
  Equations& operator=(const Equations&) = delete;

  // Fills in the problem, and returns this physics' part of its step.
  PhysicsSpec describe(Problem& problem);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const FieldFacts& facts() const { return facts_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Scheme& scheme() const { return scheme_; }
  [[nodiscard]] const Binding& binding() const { return binding_; }

  // The ring of a stepped or constant field, from its own component on. Planes hold `area` cells.
  [[nodiscard]] RingView ring_of(int field, const FieldViews& views, Index area) const;
  // A value of either precision.
  [[nodiscard]] double value_at(const std::byte* values, Index i) const {
    return FieldCells::Plane{values, scheme_.fp64}(i).value;
  }

  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* launcher) const override;
  void write_constants(const FieldViews& views, PlaneRange planes) const override;
  void write_initial_state(const FieldViews& views, PlaneRange planes) const override;
  [[nodiscard]] std::string remedy() const override;

 private:
  void write(bool stepped, const FieldViews& views, PlaneRange planes) const;
  [[nodiscard]] Stage stage_of(const Level& level) const;

  System system_;
  FieldFacts facts_;
  Layout layout_;
  Scheme scheme_;
  std::map<int, Sampler> starts_;  // By field.
  Binding binding_;
};

}  // namespace spillway::pde
