#include "sim/setup/registry.hpp"

#include "sim/physics/conduction/model.hpp"
#include "sim/physics/euler/model.hpp"
#include "sim/physics/heat/model.hpp"
#include "sim/physics/lbm/model.hpp"
#include "sim/physics/pde/model.hpp"
#include "sim/physics/wave/model.hpp"
#include "sim/setup/settings.hpp"

namespace spillway {
namespace {

struct Entry {
  std::string name;
  WordList tables;
  void (*build)(const Deck&, Model&);
};

const std::vector<Entry>& solvers() {
  static const std::vector<Entry> all{
      {"lbm", lbm::tables(), lbm::build_model},
      {"heat", heat::tables(), heat::build_model},
      {"wave", wave::tables(), wave::build_model},
      {"euler", euler::tables(), euler::build_model},
      {"pde", pde::tables(), pde::build_model},
      {"conduction", conduction::tables(), conduction::build_model},
  };
  return all;
}

}  // namespace

Case read_case(const Deck& deck) {
  WordList names, tables;
  for (const Entry& entry : solvers()) {
    names.push_back(entry.name);
    tables.insert(tables.end(), entry.tables.begin(), entry.tables.end());
  }
  // A misspelt [run] or `solver` is named as such, not reported as a missing solver.
  if (!deck["run"]["solver"]) allow_shared_keys(deck, tables);
  const Entry& entry = solvers().at(deck["run"]["solver"].choice(names));
  allow_shared_keys(deck, entry.tables);
  deck.set_axes(read_sweep_axis(deck));
  Case study{std::make_unique<Model>()};
  entry.build(deck, *study.model);
  study.settings = read_settings(deck, *study.model);
  deck.refuse_unused();
  study.warnings = deck.warnings();
  study.deck_text = deck.text();
  study.physics = physics_of(deck, study.problem());
  return study;
}

}  // namespace spillway
