// A solver for any scheme, whose levels hash all that they may read. One stale, early or misplaced
// value changes its result.
#pragma once

#include "sim/model/solver.hpp"

namespace spillway::test {

using Word = std::uint32_t;

inline Word mix(Word seed, Word value) { return (seed ^ value) * 0x9E3779B1U + (seed >> 15); }

inline Word first_value(int ring, int z, Index cell) {
  return mix(mix(mix(1, ring), z), static_cast<Word>(cell));
}

// `read(ring, z)` is the cell's value in a plane.
template <class Read>
Word level_value(const Problem& problem, int stage, Index step, int z, const Read& read) {
  const Scheme& scheme = problem.scheme;
  Word value = mix(stage, static_cast<Word>(step));
  for (const int ring : scheme.levels[stage].reads_around) {
    for (int at = z - scheme.radius; at <= z + scheme.radius; ++at) {
      if (problem.periodic[2] || (at >= 0 && at < problem.grid.cells.z))
        value = mix(value, read(ring, at));
    }
  }
  for (const int ring : scheme.levels[stage].reads_own) value = mix(value, read(ring, z));
  return value;
}

class ToyKernels final : public Kernels {
 public:
  explicit ToyKernels(const Problem& problem) : problem_(&problem) {}

  void advance(const StageTask& task) override {
    for (int z = task.planes.begin; z < task.planes.end; ++z) {
      for (Index cell = 0; cell < problem_->grid.cells.area(); ++cell) {
        const Word value = value_after(task, task.steps, z, cell);
        for (const int ring : problem_->scheme.levels[task.stage].writes) {
          task.rings.at(ring).plane<Word>(z)[cell] = value + ring;
        }
      }
    }
  }

  // A plane's record is the first cell of ring 0.
  void sum(const SumTask& task) override {
    for (int z = task.planes.begin; z < task.planes.end; ++z) {
      reinterpret_cast<Word*>(task.records)[z - task.planes.begin] = *task.rings[0].plane<Word>(z);
    }
  }

  [[nodiscard]] std::vector<std::string> tiles() const override { return {"none"}; }

 private:
  // Leaps are for the first of the schemes, whose steps write ring 1 and then read it as ring 0.
  [[nodiscard]] Word value_after(const StageTask& task, int steps, int z, Index cell) const {
    return level_value(*problem_, task.stage, task.step - task.steps + steps, z,
                       [&](int ring, int at) {
                         if (steps > 1 && ring == 0)
                           return value_after(task, steps - 1, at, cell) + 1;
                         return task.rings.at(ring).plane<Word>(at)[cell];
                       });
  }

  const Problem* problem_;
};

class ToySolver final : public Solver {
 public:
  explicit ToySolver(Problem problem) : problem_(std::move(problem)) {}

  [[nodiscard]] const Problem& problem() const override { return problem_; }
  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* /*launcher*/) const override {
    return std::make_unique<ToyKernels>(problem_);
  }
  void write_constants(const Rings& rings, PlaneRange planes) const override {
    fill(FieldKind::constant, rings, planes);
  }
  void write_initial_state(const Rings& rings, PlaneRange planes) const override {
    fill(FieldKind::state, rings, planes);
  }

  [[nodiscard]] std::vector<Fact> facts() const override { return {}; }
  [[nodiscard]] std::vector<OutputField> fields() const override { return {}; }
  void decode(std::size_t /*field*/, const CellRun& /*cells*/, std::byte* /*out*/) const override {}
  [[nodiscard]] WordList monitor_columns() const override { return {}; }
  [[nodiscard]] std::vector<double> monitor_row(
      std::span<const std::byte> /*sums*/) const override {
    return {};
  }
  [[nodiscard]] std::string remedy() const override { return {}; }

 private:
  void fill(FieldKind holds, const Rings& rings, PlaneRange planes) const {
    for (const int ring : problem_.scheme.rings_holding(holds)) {
      for (int z = planes.begin; z < planes.end; ++z) {
        for (Index cell = 0; cell < problem_.grid.cells.area(); ++cell) {
          rings.at(ring).plane<Word>(z)[cell] =
              first_value(ring, wrap(z, problem_.grid.cells.z), cell);
        }
      }
    }
  }

  Problem problem_;
};

// The shapes of the time steps of flow, leapfrog waves and two Runge-Kutta methods.
inline std::vector<Scheme> toy_schemes() {
  const auto ring = [](FieldKind holds) { return RingSpec{"ring", holds, 1, hdf5::Type::u32}; };
  const RingSpec state = ring(FieldKind::state), scratch = ring(FieldKind::scratch),
                 fixed = ring(FieldKind::constant);
  return {{1, {state, scratch, fixed}, {{{0, 2}, {}, {1}}}, {{0, 1}}},
          {1, {state, scratch, state}, {{{0}, {2}, {1, 2}}}, {{0, 1}}},
          {4, {state, state, fixed}, {{{0}, {1, 2}, {1}}}, {{0, 1}}},
          {2, {state, scratch}, {{{0}, {}, {1}}, {{1}, {0}, {0}}}, {}},
          {3, {state, scratch, scratch}, {{{0}, {}, {1}}, {{1}, {0}, {2}}, {{2}, {0}, {0}}}, {}}};
}

}  // namespace spillway::test
