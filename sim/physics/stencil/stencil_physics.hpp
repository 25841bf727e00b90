// What heat and waves share: one scalar field, advanced by a star-shaped stencil.
#pragma once

#include "kernels/stencil/setup.hpp"
#include "kernels/stencil/totals.hpp"
#include "sim/model/model.hpp"
#include "sim/physics/common/field_formula.hpp"

namespace spillway::stencil {

// "1500 to 4700", or one number.
std::string describe(const ValueRange& range);

Fact stability_fact(double time_step, double limit);

class StencilPhysics : public Physics {
 public:
  [[nodiscard]] FieldId scalar() const { return scalar_; }
  [[nodiscard]] std::string remedy() const final;

  // The scalar as it is stored.
  [[nodiscard]] Quantity quantity(const std::string& unit) const;

  // Of the monitored cells.
  [[nodiscard]] Totals totals_of(std::span<const Totals> planes) const;

 protected:
  // Sets the problem's grid, and adds the scalar to its fields.
  StencilPhysics(Problem& problem, const Grid& grid, Setup setup, const std::string& name);

  FieldId add_field(const std::string& name, FieldKind kind);

  // `append(z, list)` adds those of a plane inside the grid, in order of cell and then signal.
  FieldId add_injections(const SparseLimit& most,
                         const std::function<void(int z, std::vector<Injection>&)>& append);

  // Sets the problem's cost, from the dense fields that a step reads and writes.
  void set_cost(const PhysicsSpec& spec, double share_of_limit);

  // Fills planes of a field in the run's precision. Each thread has its own copy of `fill`, which
  // gets planes inside the grid.
  using RowFiller = std::function<void(int y, int z, std::span<double> row)>;
  void write_rows(const RingView& to, PlaneRange planes, const RowFiller& fill) const;

  Problem& problem_;
  Setup setup_;

 private:
  FieldId scalar_;
};

}  // namespace spillway::stencil
