#include "sim/setup/registry.hpp"

#include "sim/physics/euler/solver.hpp"
#include "sim/physics/heat/solver.hpp"
#include "sim/physics/lbm/solver.hpp"
#include "sim/physics/wave/solver.hpp"

namespace spillway {
namespace {

struct Entry {
  std::string name;
  WordList tables;
  std::unique_ptr<Solver> (*make)(const Deck&);
};

const std::vector<Entry>& solvers() {
  static const std::vector<Entry> all{
      {"lbm", lbm::tables(), lbm::make_solver},
      {"heat", heat::tables(), heat::make_solver},
      {"wave", wave::tables(), wave::make_solver},
      {"euler", euler::tables(), euler::make_solver},
  };
  return all;
}

}  // namespace

Case read_case(Deck deck) {
  WordList names, tables;
  for (const Entry& entry : solvers()) {
    names.push_back(entry.name);
    tables.insert(tables.end(), entry.tables.begin(), entry.tables.end());
  }
  // A misspelt [run] or `solver` is named as such, not reported as a missing solver.
  if (!deck["run"]["solver"]) allow_shared_keys(deck, tables);
  const Entry& entry = solvers().at(deck["run"]["solver"].choice(names));
  allow_shared_keys(deck, entry.tables);
  std::unique_ptr<Solver> solver = entry.make(deck);
  Settings settings = read_settings(deck, *solver);
  deck.refuse_unused();
  return {std::move(deck), std::move(solver), std::move(settings)};
}

}  // namespace spillway
