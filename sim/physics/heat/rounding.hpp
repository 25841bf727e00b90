// How the heat solver keeps rounding out of its answer, and how it tells when it cannot.
//
// A step's change is lost when it is under half of the last bit of the stored temperature. Near a
// steady state that happens while the solution still has far to go.
#pragma once

#include "sim/physics/common/field_formula.hpp"
#include "sim/physics/common/precision.hpp"

namespace spillway::heat {

// A field at some points. They depend on the grid alone, so all ranks and modes agree on them.
struct Sample {
  std::vector<double> values;

  [[nodiscard]] ValueRange range() const;
  [[nodiscard]] double median() const;
  [[nodiscard]] double mean_distance(double from) const;
  [[nodiscard]] double farthest(double from) const;
};

struct Temperatures {
  Sample initial, faces;  // `faces` is empty unless a face is fixed.

  // The highest of them all, less the lowest.
  [[nodiscard]] double span() const;

  // What FP32 temperatures are stored relative to: the level at which they will settle, or 0 if
  // that would save fewer than two bits.
  [[nodiscard]] double reference() const;
};

// A run in units of its steps.
struct Course {
  double steps;
  double settling_steps;  // In which the slowest mode decays by a factor of e.
  double heating;         // The most that the source adds in a step.
};

// A warning if rounding may spoil the run, or else nothing.
std::optional<std::string> rounding_warning(const Temperatures& temperatures, double reference,
                                            const Course& course, Precision precision);

}  // namespace spillway::heat
