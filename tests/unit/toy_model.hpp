// Models with steps of any shape, whose stages hash all that they may read. One stale, early or
// misplaced value changes the result.
#pragma once

#include "sim/model/model.hpp"

namespace spillway::test {

using Word = std::uint32_t;

inline Word mix(Word seed, Word value) { return (seed ^ value) * 0x9E3779B1U + (seed >> 15); }

inline Word first_value(FieldId id, int z, Index cell) {
  return mix(mix(mix(1, id.index()), z), static_cast<Word>(cell));
}

// `read(id, z)` is the cell's value in a plane.
template <class Read>
Word stage_value(const Problem& problem, const Stage& stage, Index step, int z, const Read& read) {
  Word value = mix(stage.calls[0].index, static_cast<Word>(step));
  for (const FieldId id : stage.reads_around) {
    for (int at = z - problem.step.radius; at <= z + problem.step.radius; ++at) {
      if (problem.periodic[2] || (at >= 0 && at < problem.grid.cells.z))
        value = mix(value, read(id, at));
    }
  }
  for (const FieldId id : stage.reads_own) value = mix(value, read(id, z));
  return value;
}

struct ToyItem {
  Index z, step = 0;
};

// Some planes have none, and a few have many.
inline int toy_items_in(int z, const Problem& problem) {
  const Word dice = mix(7, wrap(z, problem.grid.cells.z)) >> 8;
  return static_cast<int>(dice % 11 == 0 ? 20 : dice % 3);
}

class ToyKernels final : public Kernels {
 public:
  ToyKernels(const Problem& problem, int physics)
      : problem_(problem),
        binding_(problem.step.bindings[physics]),
        stages_(&*std::ranges::find(problem.step.stages, physics,
                                    [](const Stage& stage) { return stage.calls[0].physics; })) {}

  void advance(const StageTask& task) override {
    for (int z = task.planes.begin; z < task.planes.end; ++z) {
      for (Index cell = 0; cell < problem_.grid.cells.area(); ++cell) {
        const Word value = value_after(task, task.steps, z, cell);
        for (const FieldId id : problem_.dense_writes(stages_[task.stage]))
          plane(task, id, z)[cell] = value + id.index();
      }
    }
    // Like the loads on a body, each item is written anew by every step.
    const std::span items = task.items.as<ToyItem>();
    auto item = items.begin();
    for (int z = task.planes.begin; z < task.planes.end && binding_.sparse; ++z) {
      for (int i = 0; i < toy_items_in(z, problem_); ++i, ++item) {
        // A wrong item spoils the result.
        if (item == items.end() || item->z != z) {
          ++*plane(task, stages_[task.stage].writes.front(), z);
          return;
        }
        item->step = task.step;
      }
    }
  }

  // A plane's record is the first cell of the first field.
  void sum(const SumTask& task) override {
    for (int z = task.planes.begin; z < task.planes.end; ++z) {
      reinterpret_cast<Word*>(task.records)[z - task.planes.begin] = *task.rings[0].plane<Word>(z);
    }
  }

  [[nodiscard]] std::vector<std::string> tiles() const override { return {"none"}; }

 private:
  [[nodiscard]] Word* plane(const StageTask& task, FieldId id, int z) const {
    return task.rings.at(std::ranges::find(binding_.rings, id) - binding_.rings.begin())
        .plane<Word>(z);
  }

  // Only the first shape is fused. Its steps write field 1, and then read it as field 0.
  [[nodiscard]] Word value_after(const StageTask& task, int steps, int z, Index cell) const {
    return stage_value(problem_, stages_[task.stage], task.step - task.steps + steps, z,
                       [&](FieldId id, int at) {
                         if (steps > 1 && id.index() == 0)
                           return value_after(task, steps - 1, at, cell) + 1;
                         return plane(task, id, at)[cell];
                       });
  }

  const Problem& problem_;
  const Binding& binding_;
  const Stage* stages_;
};

class ToyPhysics final : public Physics {
 public:
  ToyPhysics(const Problem& problem, int index) : problem_(problem), index_(index) {}

  [[nodiscard]] std::unique_ptr<Kernels> kernels(Launcher* /*launcher*/) const override {
    return std::make_unique<ToyKernels>(problem_, index_);
  }
  void write_constants(const FieldViews& views, PlaneRange planes) const override {
    fill(FieldKind::constant, views, planes);
  }
  void write_initial_state(const FieldViews& views, PlaneRange planes) const override {
    fill(FieldKind::state, views, planes);
  }
  [[nodiscard]] std::string remedy() const override { return {}; }

 private:
  void fill(FieldKind kind, const FieldViews& views, PlaneRange planes) const {
    for (const FieldId id : problem_.fields.of_kind(kind)) {
      for (int z = planes.begin; z < planes.end; ++z) {
        for (Index cell = 0; cell < problem_.grid.cells.area(); ++cell)
          views[id].plane<Word>(z)[cell] = first_value(id, wrap(z, problem_.grid.cells.z), cell);
      }
    }
  }

  const Problem& problem_;
  int index_;
};

// The steps of heat, flow with averages and loads, leapfrog waves, two Runge-Kutta methods, and a
// flow that is coupled to a wave.
struct ToyModel : Model {
  static constexpr unsigned shapes = 6;

  explicit ToyModel(unsigned shape) {
    const FieldId u = field(FieldKind::state);
    const FieldId v = field(shape == 2 ? FieldKind::state : FieldKind::scratch);
    if (shape == 0) {
      const FieldId k = field(FieldKind::constant);
      add({1, {{u, v, k}}, {{{u, k}, {}, {v}}}, {{u, v}}});
    } else if (shape == 1) {
      const FieldId mean = field(FieldKind::state);
      loads = problem.fields.add_sparse<ToyItem>("loads", {20}, [this](PlaneRange planes) {
        std::vector<std::vector<ToyItem>> items;
        for (int z = planes.begin; z < planes.end; ++z)
          items.emplace_back(toy_items_in(z, problem), ToyItem{z});
        return items;
      });
      add({1, {{u, v, mean}, loads}, {{{u}, {mean}, {v, mean, loads}}}, {{u, v}}});
    } else if (shape == 2) {
      const FieldId k = field(FieldKind::constant);
      add({4, {{u, v, k}}, {{{u}, {v, k}, {v}}}, {{u, v}}});
    } else if (shape == 3) {
      add({2, {{u, v}}, {{{u}, {}, {v}}, {{v}, {u}, {u}}}});
    } else if (shape == 4) {
      const FieldId w = field(FieldKind::scratch);
      add({3, {{u, v, w}}, {{{u}, {}, {v}}, {{v}, {u}, {w}}, {{w}, {u}, {u}}}});
    } else {
      const FieldId p = field(FieldKind::state), q = field(FieldKind::state);
      add({1, {{u, v, p}}, {{{u}, {p}, {v}}}, {{u, v}}});
      add({2, {{p, q, v}}, {{{p, v}, {q}, {q}}}, {{p, q}}});
    }
  }

  PhysicsId<Word> first{0};
  SparseFieldId<ToyItem> loads;

 private:
  FieldId field(FieldKind kind) { return problem.fields.add({"field", kind, 1, ValueType::u32}); }
  void add(const PhysicsSpec& spec) {
    add_physics<Word>(std::make_shared<ToyPhysics>(problem, physics.size()), spec);
  }
};

}  // namespace spillway::test
