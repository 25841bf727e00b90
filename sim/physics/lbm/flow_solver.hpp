// What all flow problems share: the rings, the mask, and the way out of lattice units.
#pragma once

#include "kernels/lbm/lattice.hpp"
#include "sim/model/solver.hpp"
#include "sim/geometry/bit_planes.hpp"
#include "sim/physics/lbm/ambient.hpp"
#include "sim/physics/lbm/units.hpp"

namespace spillway::lbm {

class FlowSolver : public Solver {
 public:
  [[nodiscard]] const Problem& problem() const final { return problem_; }
  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* launcher) const final;

  void write_constants(const Rings& rings, PlaneRange planes) const final;
  void tidy(const CellRun& cells) const final;

  [[nodiscard]] std::vector<OutputField> fields() const final;
  void decode(std::size_t field, const CellRun& cells, std::byte* out) const final;

  [[nodiscard]] WordList monitor_columns() const override;
  [[nodiscard]] std::vector<double> monitor_row(std::span<const std::byte> sums) const override;

 protected:
  // Sets `problem_` from the grid, `lattice_` and `units_`.
  void define_problem(const Grid& grid);

  [[nodiscard]] bool is_averaged() const { return lattice_.averaging.ring >= 0; }

  // The cells that hold fluid; null if all do.
  [[nodiscard]] virtual const BitPlanes* wet_cells() const { return nullptr; }
  [[nodiscard]] virtual Index wet_count() const { return lattice_.cells.volume(); }

  // A row's velocity components and departure in density, in lattice units.
  struct FlowRow {
    explicit FlowRow(int cells) { values.fill(std::vector<double>(cells)); }
    std::array<std::vector<double>, 4> values;
  };

  // Sets a row of the state, with no viscous stress and no averages yet.
  void write_equilibrium(const FlowRow& row, const Rings& rings, int y, int z) const;

  Problem problem_;
  Lattice lattice_;
  Units units_;
  Ambient ambient_;
  // Whether the ambient pressure is so large that FP32 outputs would lose the flow's own.
  bool has_wide_pressure_ = false;
  Index first_mean_step_ = 0;  // Outputs of earlier steps have no means.

 private:
  void decode_pressure(bool is_mean, const CellRun& cells, std::byte* out) const;
};

}  // namespace spillway::lbm
