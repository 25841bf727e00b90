// What the engine asks of a solver's CPU or GPU driver.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/common/extent.hpp"
#include "kernels/common/fault.hpp"
#include "kernels/common/gather.hpp"
#include "kernels/common/ring.hpp"
#include "kernels/common/step_reduction.hpp"

namespace spillway {

// The solver's rings, in the order in which its scheme lists them.
using Rings = std::array<RingView, max_rings>;

// The items of the solver's per-plane side data that belong to a range of planes.
struct SparseItems {
  std::byte* data = nullptr;
  Index count = 0;
};

// One level of one step, on a range of planes.
struct StageTask {
  Rings rings;
  PlaneRange planes;
  int stage = 0;   // Which level of the step.
  Index step = 0;  // The step that this level helps to reach.
  SparseItems side;
  FaultLog fault;
  double time_step = 0;
  ReductionLog reduction;
  int steps = 1;  // Or `Kernels::leap()`. `step` and `fault` are then those of the last.
};

// The solver's sums over each of a range of planes.
struct SumTask {
  Rings rings;
  PlaneRange planes;
  std::byte* records = nullptr;  // One per plane, starting with the range's first.
  std::byte* scratch = nullptr;  // `sum_chunks(area)` records per plane.
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  // Both may return before the work is done; work runs in the order of the calls.
  virtual void advance(const StageTask& task) = 0;
  virtual void sum(const SumTask& task) = 0;

  // The steps that one level can take at once; an odd number.
  [[nodiscard]] virtual int leap() const { return 1; }

  // Gathers from one of `rings`, if the solver packs them.
  virtual void gather_packed(const Rings& /*rings*/, const Gather& /*gather*/) {}

  // The tile shapes that this device can run. All give the same bits.
  [[nodiscard]] virtual std::vector<std::string> tiles() const = 0;
  virtual void use_tile(int /*index*/) {}
};

}  // namespace spillway
