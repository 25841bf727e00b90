#include "sim/physics/pde/system.hpp"

#include <fmt/ranges.h>

#include "sim/physics/common/grid_table.hpp"
#include "sim/physics/pde/field_table.hpp"

namespace spillway::pde {
namespace {

double read_step(const Setting& run, Precision precision) {
  if (run["cfl"]) {
    throw run["cfl"].error(
        "no stability limit is known for your own equations; give run.time_step instead");
  }
  const Setting key = run["time_step"];
  if (!key) throw key.error("is missing; give one, since no estimate is safe for every equation");
  const double step = key.positive();
  if (!precision.fp64 && (step < 1e-36 || step > 1e36))
    throw key.error("is {:g}, which FP32 cannot hold; {}", step,
                    precision.or_fp64("use other units"));
  return step;
}

void read_sequence(const Setting& key, System& system) {
  if (system.stepper != Stepper::leapfrog) {
    if (key) throw key.error("is only for the stepper \"leapfrog\"; set pde.stepper, or remove it");
    return;
  }
  WordList left;
  for (const int field : system.fields_where(&Variable::is_stepped))
    left.push_back(system.fields[field].name);
  const WordList stepped = left;
  for (int group = 0;
       const Setting& list : key.items(2, "two lists of fields, [[\"p\"], [\"q\"]]")) {
    if (list.items().empty()) throw list.error("is empty; each group needs a field");
    for (const Setting& item : list.items()) {
      const std::string name = item.text();
      if (std::ranges::count(stepped, name) == 0)
        throw item.error("'{}' is not a stepped field; {}", name, suggest(name, stepped));
      if (std::erase(left, name) == 0) throw item.error("'{}' is listed twice; remove one", name);
      std::ranges::find(system.fields, name, &Variable::name)->group = group;
    }
    ++group;
  }
  if (!left.empty())
    throw key.error("leaves out {}; list each stepped field once", fmt::join(left, ", "));
}

// `path` holds the fields that wait for this one.
int find_layer(std::vector<Variable>& fields, int index, WordList& path) {
  Variable& field = fields[index];
  if (!field.is_derived() || field.layer > 0) return field.layer;
  if (const auto first = std::ranges::find(path, field.name); first != path.end()) {
    throw field.table["value"].error(
        "derived fields read each other in a cycle: {} reads {}. If this is the field's value at "
        "the next step, give it an `initial` too",
        fmt::join(first, path.end(), " reads "), field.name);
  }
  path.push_back(field.name);
  int below = 0;
  for (const int read : field.formula->fields_read())
    below = std::max(below, find_layer(fields, read, path));
  path.pop_back();
  if (below >= System::most_levels) {
    throw field.table["value"].error(
        "rests on {} layers of derived fields, and there may be at most {} levels in all; join "
        "some of them",
        below, System::most_levels);
  }
  return field.layer = below + 1;
}

}  // namespace

const WordList& stepper_names() {
  static const WordList names{"euler", "rk2", "rk3", "rk4", "leapfrog"};
  return names;
}

std::string Variable::at() const {
  std::string axes;
  for (int a = 0; a < 3; ++a) {
    if (stagger.at(table.axes()(a))) axes += "xyz"[a];
  }
  return axes;
}

System::System(const Deck& deck)
    : grid(read_grid(deck["grid"])),
      precision{deck["run"]["precision"].choice({"fp32", "fp64"}, 0) == 1},
      time_step(read_step(deck["run"], precision)) {
  const Setting method = deck["pde"].allow({"order", "stepper", "sequence"});
  order = static_cast<int>(method["order"].integer(2, 8, 2));
  if (order % 2 != 0) throw method["order"].error("is {}; it must be 2, 4, 6 or 8", order);
  stepper = method["stepper"].choice_of(stepper_names(), Stepper::rk3);
  read_fields(deck, *this);
  for (int i = 0; i < std::ssize(fields); ++i) {
    WordList path;
    find_layer(fields, i, path);
  }
  if (fields_where(&Variable::is_stepped).empty()) {
    throw deck["field"].error(
        "there is no stepped field; add a table such as [field.u] with rate = \"laplace(u)\"");
  }
  read_sequence(method["sequence"], *this);
}

std::vector<int> System::derived_for(const std::vector<int>& readers) const {
  std::vector<int> found;
  for (std::vector<int> open = readers; !open.empty();) {
    const Variable& reader = fields[open.back()];
    open.pop_back();
    for (const int read : reader.formula->fields_read()) {
      if (fields[read].is_derived() && std::ranges::count(found, read) == 0)
        found.push_back(read), open.push_back(read);
    }
  }
  std::ranges::sort(found, {}, [&](int i) { return std::pair(fields[i].layer, i); });
  return found;
}

}  // namespace spillway::pde
