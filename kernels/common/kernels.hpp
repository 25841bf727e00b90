// What the engine asks of the CPU or GPU driver of a physics.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "kernels/common/extent.hpp"
#include "kernels/common/fault.hpp"
#include "kernels/common/gather.hpp"
#include "kernels/common/ring.hpp"
#include "kernels/common/step_reduction.hpp"

namespace spillway {

// The kernels' arguments. Each set of kernels names the places, and its physics binds a field to
// each. A place with no field holds an empty ring.
using Rings = std::array<RingView, max_rings>;

// The items of a sparse field that belong to a range of planes.
struct SparseItems {
  std::byte* data = nullptr;
  Index bytes = 0;

  template <class Item>
  [[nodiscard]] std::span<Item> as() const {
    return {reinterpret_cast<Item*>(data), bytes / sizeof(Item)};
  }
};

// One stage of one step, on a range of planes.
struct StageTask {
  Rings rings;
  PlaneRange planes;
  int stage = 0;   // Among those of this physics.
  Index step = 0;  // The step that this stage helps to reach.
  SparseItems items;
  FaultLog fault;
  double time = 0, time_step = 0;  // The first is that at the start of the step.
  ReductionLog reduction;
  int steps = 1;  // Or `Kernels::fused_steps()`. `step` and `fault` are then those of the last.
};

// The sums over each of a range of planes.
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

  // The steps that one launch can take at once. Fields then swap as they do after a single step.
  [[nodiscard]] virtual int fused_steps() const { return 1; }

  // Gathers from one of `rings`, if they are packed.
  virtual void gather_packed(const Rings& /*rings*/, const Gather& /*gather*/) {}

  // The tile shapes that this device can run. All give the same bits.
  [[nodiscard]] virtual std::vector<std::string> tiles() const = 0;
  virtual void use_tile(int /*index*/) {}
};

}  // namespace spillway
