#include "sim/physics/pde/level_builder.hpp"

namespace spillway::pde {
namespace {

// A number that a formula works out to must fit the run's precision.
int narrowed_result(int node, const Setting& key, Graph& graph) {
  try {
    return graph.narrowed(node);
  } catch (const Error& problem) {
    throw key.error("{}", problem.what());
  }
}

}  // namespace

FieldFacts::FieldFacts(const System& system) : system_(&system) {
  for (int field = 0; field < std::ssize(system.fields); ++field) {
    const Variable& own = system.fields[field];
    FaceValues values;
    for (int face = 0; face < 6; ++face) {
      Graph graph(system.precision);
      const int value = expand_face({.field = field, .face = face}, system, graph);
      narrowed_result(value, own.table["boundary"], graph);
      values.at(face) = graph.program({value});
    }
    faces_.push_back(std::make_shared<FaceValues>(std::move(values)));
  }
  std::vector<int> order = system.fields_where([](const Variable&) { return true; });
  std::ranges::stable_sort(order, {}, [&](int i) {
    const Variable& field = system.fields[i];
    return field.is_derived() ? field.layer : System::most_levels + 1 + field.group;
  });
  for (const int field : order) fault_names_.push_back(system.fields[field].name);
}

Input FieldFacts::input(int field, Place place, double lead) const {
  return {place, system_->fields[field].bounds, faces_[field], lead};
}

LevelBuilder::LevelBuilder(const FieldFacts& facts, const Moment& moment)
    : facts_(&facts),
      lead_(moment.lead),
      inputs_(moment.inputs),
      graph_(facts.system().precision) {}

int LevelBuilder::formula(int field) {
  const Variable& own = facts_->system().fields[field];
  const int node = expand(*own.formula, {field, lead_}, facts_->system(), graph_);
  narrowed_result(node, own.table[own.role == Variable::Role::rate ? "rate" : "value"], graph_);
  return node;
}

int LevelBuilder::sample(int field, Place place) {
  if (inputs_[field].place == place) return graph_.read(field, {});
  inputs_.push_back(facts_->input(field, place, 0));
  return graph_.read(static_cast<int>(inputs_.size()) - 1, {});
}

void LevelBuilder::write(int field, Place place, int node, double lead) {
  const System& system = facts_->system();
  for (const int axis : system.grid.axes(Cell{0, 1, 2})) {
    if (!system.fields[field].bounds[axis].is_pinned()) continue;
    const int is_first = graph_.operation(Operator::equal, {graph_.cell(axis), graph_.number(0)});
    node = graph_.operation(Operator::choose,
                            {is_first, expand_face({field, lead, 2 * axis}, system, graph_), node});
  }
  const WordList& names = facts_->fault_names();
  const auto name = std::ranges::find(names, system.fields[field].name);
  outputs_.push_back({place, static_cast<int>(name - names.begin())});
  results_.push_back(graph_.narrowed(node));
}

// Keeps only the inputs that are read, and of their faces only those that a read can cross.
Level LevelBuilder::level() const {
  Level level{graph_.program(results_), {}, outputs_};
  std::map<int, int> kept;
  for (Node& node : level.program.nodes) {
    if (node.kind != Node::Kind::read) continue;
    const auto [entry, is_new] = kept.try_emplace(node.index, static_cast<int>(kept.size()));
    if (is_new) level.inputs.push_back(inputs_[node.index]);
    Input& input = level.inputs[node.index = entry->second];
    for (int a = 0; a < 3; ++a) {
      input.low.at(a) = std::min(input.low.at(a), node.offset.at(a));
      input.high.at(a) = std::max(input.high.at(a), node.offset.at(a));
    }
  }
  for (Input& input : level.inputs) {
    for (int a = 0; a < 3; ++a) {
      if (input.bounds[a].is_periodic()) continue;
      if (input.low.at(a) == 0 && input.high.at(a) == 0)
        input.bounds[a] = {input.bounds[a].cells, Face::zero_gradient, Face::zero_gradient};
    }
  }
  return level;
}

int reach_of(const Level& level, int axis) {
  int reach = 0;
  for (const Input& input : level.inputs)
    reach = std::max({reach, -input.low.at(axis), input.high.at(axis)});
  return reach;
}

}  // namespace spillway::pde
