// What the heat and wave solvers share: one scalar field, advanced by a star-shaped stencil.
#pragma once

#include "kernels/stencil/setup.hpp"
#include "kernels/stencil/totals.hpp"
#include "sim/model/solver.hpp"
#include "sim/physics/common/field_formula.hpp"

namespace spillway::stencil {

// "1500 to 4700", or one number.
std::string describe(const ValueRange& range);

class StencilSolver : public Solver {
 public:
  [[nodiscard]] const Problem& problem() const final { return problem_; }
  [[nodiscard]] SideData side_data(PlaneRange stored) const final;

  [[nodiscard]] std::vector<OutputField> fields() const override { return {field_}; }
  void decode(std::size_t field, const CellRun& cells, std::byte* out) const override;

  [[nodiscard]] std::string remedy() const final;

 protected:
  StencilSolver(const Setting& run, std::string field, std::string unit);

  [[nodiscard]] RingSpec ring(std::string name, FieldKind holds) const {
    return {std::move(name), holds, 1, field_.type};
  }

  // Sets what follows from `setup_.bounds` and `setup_.monitored`, which must be set.
  void define_problem(const Grid& grid, Scheme scheme, double time_step);

  // Appends those of plane z, which lies inside the grid, in order of cell and then signal.
  virtual void add_injections(int z, std::vector<Injection>& list) const = 0;

  // Fills planes of a ring in the run's precision. Each thread has its own copy of `fill`, which
  // gets planes inside the grid.
  using RowFiller = std::function<void(int y, int z, std::span<double> row)>;
  void write_rows(const RingView& to, PlaneRange planes, const RowFiller& fill) const;

  // Over the monitored cells.
  [[nodiscard]] Totals totals_of(std::span<const std::byte> sums) const;

  Problem problem_;
  Setup setup_;

 private:
  OutputField field_;
};

}  // namespace spillway::stencil
