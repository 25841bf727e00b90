#include "sim/physics/pde/equation.hpp"

#include <set>
#include <utility>

namespace spillway::pde {
namespace {

using Form = Part::Form;

const WordList& variable_names() {
  static const WordList names{"x", "y", "z", "t", "dx", "dy", "dz", "dt", "pi"};
  return names;
}

const WordList& operator_names() {
  static const WordList names{"ddx", "ddy",     "ddz",    "d2x", "d2y",
                              "d2z", "laplace", "upwind", "mean"};
  return names;
}

// -1 if it is not among them.
int index_in(const WordList& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

WordList operator+(WordList first, const WordList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Part field_at(int field, const Cell& shift, const Vocabulary& vocabulary) {
  Part part{.form = Form::field, .index = field, .shift = shift, .is_uniform = false};
  for (int a = 0; a < 3; ++a)
    part.lies.at(a) = 1U << wrap((vocabulary.staggers[field].at(a) ? 0 : 1) - shift.at(a), 2);
  return part;
}

}  // namespace

bool is_reserved(const std::string& name) {
  return index_in(variable_names() + operator_names() + function_names(), name) >= 0;
}

Equation::Equation(const Setting& key, const Vocabulary& vocabulary, bool may_read_fields)
    : key_(key) {
  if (key.is_table() || key.is_list()) throw key.error("must be a number, or a formula in quotes");
  text_ = key.text();
  if (text_.size() > Expression::max_length) {
    throw key.error("has {} characters; the limit is {}. Move parts of it into derived fields",
                    text_.size(), Expression::max_length);
  }
  try {
    syntax_ = parse_formula(text_, most_brackets);
    for (const Term& term : syntax_) {
      if (parts_.emplace_back(understand(term, vocabulary)).form == Form::field && !may_read_fields)
        throw FormulaError(term.position,
                           "'{}' is a field, which only a field's rate or value may read",
                           term.name);
    }
  } catch (const FormulaError& problem) {
    throw error(problem);
  }
  key.record_formula(text_of(syntax_), used_);
}

Part Equation::understand(const Term& term, const Vocabulary& vocabulary) {
  if (term.kind == Term::Kind::name) return named(term, vocabulary);
  if (term.kind == Term::Kind::subscript) return shifted(term, vocabulary);
  if (term.kind == Term::Kind::call) return called(term, vocabulary);
  if (term.kind == Term::Kind::operation) return operation(term);
  if (std::isinf(term.number)) throw FormulaError(term.position, "this number is too large");
  return {.number = term.number};
}

Part Equation::named(const Term& term, const Vocabulary& vocabulary) {
  if (const int field = index_in(vocabulary.fields, term.name); field >= 0)
    return field_at(field, {}, vocabulary);
  const int variable = index_in(variable_names(), term.name);
  if (variable >= 0 && variable < 3)
    return {.form = Form::position, .index = key_.axes()(variable), .is_uniform = false};
  if (variable == 3) return {.form = Form::time};

  const auto [dx, dy, dz] = key_.axes()(vocabulary.spacing);
  const std::array known{dx, dy, dz, vocabulary.time_step, elementary::pi};
  if (const auto found = key_.parameters().find(term.name); found != key_.parameters().end()) {
    const double value = found->second;
    if (variable >= 0 && std::abs(value - known.at(variable - 4)) > 1e-12 * std::abs(value)) {
      throw FormulaError(term.position,
                         "'{}' could be the parameter, {:g}, or the run's own, {:g}; rename the "
                         "parameter",
                         term.name, value, known.at(variable - 4));
    }
    return {.number = used_[term.name] = value};
  }
  if (variable >= 0) return {.number = known.at(variable - 4)};
  if (index_in(operator_names(), term.name) >= 0)
    throw FormulaError(term.position, "{0} is an operator; write {0}(...)", term.name);
  WordList names = vocabulary.fields;
  for (const auto& [name, value] : key_.parameters()) names.push_back(name);
  throw FormulaError(term.position, "unknown name '{}'; {}", term.name,
                     suggest(term.name, names + variable_names()));
}

Part Equation::shifted(const Term& term, const Vocabulary& vocabulary) const {
  const int field = index_in(vocabulary.fields, term.name);
  if (field < 0) {
    throw FormulaError(term.position, "'{}' is not a field, and only those take offsets; {}",
                       term.name, suggest(term.name, vocabulary.fields));
  }
  if (term.operands.size() != 3)
    throw FormulaError(term.position, "give three offsets, as in {}[1, 0, -1]", term.name);
  Cell shift{};
  for (int a = 0; a < 3; ++a) {
    const Part& offset = parts_[term.operands[a]];
    const std::size_t position = syntax_[term.operands[a]].position;
    if (offset.form != Form::number || 2 * offset.number != std::rint(2 * offset.number))
      throw FormulaError(position, "an offset must be a constant number of whole or half cells");
    if (std::abs(offset.number) > 2 * longest_reach)
      throw FormulaError(position, "a formula may reach at most {} cells", longest_reach);
    shift.at(a) = static_cast<int>(2 * offset.number);
  }
  return field_at(field, key_.axes()(shift), vocabulary);
}

Part Equation::called(const Term& term, const Vocabulary& vocabulary) const {
  const int index = index_in(operator_names(), term.name);
  if (index < 0) {
    const bool is_value = index_in(vocabulary.fields + variable_names(), term.name) >= 0 ||
                          key_.parameters().contains(term.name);
    if (is_value) {
      throw FormulaError(term.position,
                         "'{}' is not a function; write a product with *, and offsets in [ ]",
                         term.name);
    }
    throw FormulaError(term.position, "unknown function '{}'; {}", term.name,
                       suggest(term.name, operator_names() + function_names()));
  }
  constexpr std::array others{Form::laplace, Form::upwind, Form::mean};
  const Form of_axis = index < 3 ? Form::first_derivative : Form::second_derivative;
  Part part = joined(index < 6 ? of_axis : others.at(index - 6), term);
  if (term.operands.size() != (part.form == Form::upwind ? 4 : 1)) {
    throw FormulaError(term.position, "{} takes {}", term.name,
                       part.form == Form::upwind ? "a formula and three speeds" : "one argument");
  }
  part.index = key_.axes()(index % 3);
  if (part.form == Form::first_derivative) part.lies.at(part.index) = 0;
  if (part.form == Form::mean) part.lies = {};
  return part;
}

Part Equation::operation(const Term& term) const {
  std::array<double, 3> numbers{};
  for (int i = 0; const int operand : term.operands) {
    if (parts_[operand].form != Form::number) return joined(Form::operation, term);
    numbers.at(i++) = parts_[operand].number;
  }
  return {.number = apply(term.op, numbers.data())};
}

Part Equation::joined(Form form, const Term& term) const {
  Part part{form};
  for (const int operand : term.operands) {
    for (int a = 0; a < 3; ++a) part.lies.at(a) |= parts_[operand].lies.at(a);
    part.is_uniform = part.is_uniform && parts_[operand].is_uniform;
  }
  return part;
}

std::vector<int> Equation::fields_read() const {
  std::set<int> fields;
  for (const Part& part : parts_) {
    if (part.form == Form::field) fields.insert(part.index);
  }
  return {fields.begin(), fields.end()};
}

bool Equation::is_timed() const { return std::ranges::count(parts_, Form::time, &Part::form) > 0; }

std::string Equation::text() const {
  std::string text = text_of(syntax_);
  for (const char* lead = ", with"; const auto& [name, value] : used_)
    text += fmt::format("{} {} = {:.6g}", std::exchange(lead, ","), name, value);
  return text;
}

Error Equation::error(const FormulaError& problem) const {
  return key_.error("{}", problem.shown_in(text_));
}

}  // namespace spillway::pde
