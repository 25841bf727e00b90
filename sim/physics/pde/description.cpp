#include "sim/physics/pde/description.hpp"

#include <fmt/ranges.h>

namespace spillway::pde {
namespace {

std::string equation_of(const Variable& field) {
  if (!field.formula) return field.name + " is a constant from a file";
  const std::string text = field.formula->text();
  if (field.role == Variable::Role::rate) return fmt::format("d{}/dt = {}", field.name, text);
  if (field.is_stepped()) return fmt::format("next {} = {}", field.name, text);
  return fmt::format("{} = {}; {}", field.name, text, field.is_derived() ? "derived" : "constant");
}

// In cells, from its own sample's index.
int radius_of(int field, const System& system) {
  Graph graph(system.precision);
  int radius = 0;
  const int whole = expand(*system.fields[field].formula, {field}, system, graph);
  for (const Node& node : graph.program({whole}).nodes) {
    for (const int offset : node.offset) radius = std::max(radius, std::abs(offset));
  }
  return radius;
}

Fact fact_of(int index, const System& system) {
  const Variable& field = system.fields[index];
  WordList parts{equation_of(field)}, fixed;
  if (field.role != Variable::Role::constant)
    parts.push_back(fmt::format("radius {}", radius_of(index, system)));
  if (!field.at().empty()) parts.push_back("staggered along " + field.at());
  if (field.group == 1) parts.emplace_back("half a step ahead");
  for (int face = 0; face < 6; ++face) {
    if (field.bounds[face / 2].is_beyond_fixed(face % 2 == 0 ? -1 : system.grid.cells[face / 2]))
      fixed.push_back(system.grid.axes.face_name(face));
  }
  if (!fixed.empty()) parts.push_back(fmt::format("fixed on {}", fmt::join(fixed, ", ")));
  // The console pads a label to 14 characters, and adds no space to a longer one.
  return {"field " + field.name + (field.name.size() < 8 ? "" : " "),
          fmt::format("{}", fmt::join(parts, "; "))};
}

}  // namespace

Facts describe_equations(const Equations& equations, const Problem& problem) {
  const System& system = equations.system();
  const Scheme& scheme = equations.scheme();
  Facts facts{{"boundaries", system.faces}};
  for (int field = 0; field < std::ssize(system.fields); ++field)
    facts.push_back(fact_of(field, system));
  Index operations = 0;
  for (const Level& level : scheme.levels) {
    operations += std::ranges::count_if(level.program.nodes,
                                        [](const Node& node) { return !node.operands().empty(); });
  }
  facts.push_back(
      {"method",
       fmt::format("{}, order {} in space, {}; {} level{} of radius {} along {}",
                   stepper_names()[static_cast<int>(system.stepper)], system.order,
                   system.precision.name(), scheme.levels.size(),
                   scheme.levels.size() == 1 ? "" : "s", scheme.radius, system.grid.axes.name(2))});
  facts.push_back(
      {"cost", fmt::format("{} bytes per cell are stored; a step moves {} and does {} operations",
                           problem.fields.cell_bytes(problem.fields.persistent()),
                           problem.cost.bytes, operations)});
  return facts;
}

}  // namespace spillway::pde
