// The [initial] table: the gas at step 0, with seeded noise.
#pragma once

#include "kernels/euler/stage.hpp"
#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/euler/faint_signals.hpp"

namespace spillway::euler {

class InitialGas {
 public:
  // Refuses what a sample of the cells shows to be wrong; `write` checks them all.
  InitialGas(const Setting& table, const Grid& grid, const Setup& setup);

  // The highest signal rate in that sample.
  [[nodiscard]] double sampled_rate() const { return sampled_rate_; }

  // Of what FP32 would round away.
  [[nodiscard]] WordList rounding_warnings() const;

  void write(const RingView& to, PlaneRange planes) const;

 private:
  using State = Primitive<double, field::with_scalar>;

  void require_usable(const State& state, const Point& at) const;
  void add_noise(int field, int y, int z, std::span<const double> amplitudes,
                 std::span<double> row) const;

  Grid grid_;
  Setup setup_;
  std::string place_;
  std::vector<FieldFormula> fields_;
  std::vector<FieldFormula> noise_;  // Amplitudes, for every field or none.
  std::uint64_t seed_ = 0;
  double sampled_rate_ = 0;
  GasSurvey survey_;
};

}  // namespace spillway::euler
