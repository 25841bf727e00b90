// A flow that carries heat, beside the same flow without it.
#include "sim/app/bench/benchmarks.hpp"

namespace spillway::bench {
namespace {

WordList with_heat(WordList overrides, bool is_buoyant) {
  overrides.insert(overrides.end(),
                   {"heat.diffusivity=1e-3", "initial.temperature='300 + sin(x + z)'"});
  if (is_buoyant)
    overrides.insert(overrides.end(), {"heat.gravity=[0, 0, -0.1]", "heat.expansion=1"});
  return overrides;
}

}  // namespace

void heated(Bench& bench) {
  const Extent cells = bench.scaled({512, 512, 512});
  const auto compare = [&](const char* name, const WordList& box, bool is_buoyant) {
    WordList stepwise = box;
    stepwise.emplace_back(single_steps);
    const double alone = bench.trial(bench.make_case(flow_deck(), cells, stepwise)).mlups();
    Trial trial = bench.trial(bench.make_case(flow_deck(), cells, with_heat(box, is_buoyant)));
    bench.add({name_of(cells) + name, trial.mlups(1), "MLUPS", "single steps of flow", alone, 0.7,
               trial.describe()});
    const auto bytes = static_cast<double>(trial.study().problem().state_bytes());
    bench.add({"  the state of a cell", bytes / static_cast<double>(cells.volume()), "B"});
  };
  compare(", periodic", {}, false);
  compare(", walls and buoyancy", {"boundary.x=wall", "boundary.y=wall", "boundary.z=wall"}, true);
}

void heated_budget(Bench& bench) {
  WordList overrides = with_heat({}, false);
  const double resident =
      bench.trial(bench.make_case(flow_deck(), bench.scaled({512, 512, 512}), overrides)).mlups();
  const Extent cells = bench.scaled({512, 512, 4096});
  overrides.push_back(budget_for(bench.make_case(flow_deck(), cells, overrides), 0.1));
  Trial trial = bench.trial(bench.make_case(flow_deck(), cells, overrides));
  bench.add({name_of(cells), trial.mlups(2), "MLUPS", "resident", resident, 0.9, trial.describe()});
}

}  // namespace spillway::bench
