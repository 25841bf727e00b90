#include "sim/model/step_spec.hpp"

namespace spillway {
namespace {

void join(Stage& stage, const Stage& later) {
  for (FieldIds Stage::* list : {&Stage::reads_around, &Stage::reads_own, &Stage::writes}) {
    for (const FieldId id : later.*list) {
      if (std::ranges::count(stage.*list, id) == 0) (stage.*list).push_back(id);
    }
  }
  stage.calls.insert(stage.calls.end(), later.calls.begin(), later.calls.end());
}

}  // namespace

void StepSpec::append(const PhysicsSpec& part, const FieldSet& fields) {
  radius = std::max(radius, part.radius);
  for (int index = 0; Stage stage : part.stages) {
    stage.calls = {{static_cast<int>(bindings.size()), index}};
    if (index++ == 0 && part.joins_last_stage) {
      join(stages.back(), stage);
    } else {
      stages.push_back(std::move(stage));
    }
  }
  for (const Swap& swap : part.swaps) {
    swaps.push_back(swap);
    if (fields[swap.next].kind == FieldKind::scratch) scratch_swaps.push_back(swap);
  }
  bindings.push_back(part.binding);

  // A stage may add to a field that it writes, so a write counts as a read too.
  for (int stage = 0; stage < stages_in(1); ++stage) {
    const auto read = [&](const FieldIds& ids, int reach) {
      for (const FieldId id : ids)
        oldest_read_ = std::max(oldest_read_, stages_since_write(id, stage) + reach);
    };
    read(stages[stage].reads_around, 1);
    read(stages[stage].reads_own, 0);
    read(stages[stage].writes, 0);
  }
}

// Swaps repeat after two steps, so a field that those do not write is constant, and gives 0.
int StepSpec::stages_since_write(FieldId id, int stage) const {
  const int now = stages_in(2) + stage;
  for (int then = now - 1; then >= stage; --then) {
    for (const FieldId written : stages[then % stages_in(1)].writes) {
      if (holder(written, then / stages_in(1)) == id) return now - then;
    }
  }
  return 0;
}

}  // namespace spillway
