#include "sim/physics/pde/field_table.hpp"

#include <utility>

#include "sim/physics/common/boundary.hpp"

namespace spillway::pde {
namespace {

using Role = Variable::Role;

void check_name(const Setting& table, const std::string& name) {
  constexpr std::size_t longest = 100;
  if (is_reserved(name))
    throw table.error("'{}' is a function or a variable of formulas; choose another name", name);
  if (table.parameters().contains(name))
    throw table.error("'{}' is a parameter too; rename one of them", name);
  if (name == "step" || name == "time" || name == "solid")
    throw table.error("'{}' has a meaning of its own in the outputs; choose another name", name);
  if (!Expression::can_name_parameter(name) || name.size() > longest) {
    throw table.error("name a field with up to {} letters, digits and _, and no digit first",
                      longest);
  }
}

Stagger read_stagger(const Setting& key) {
  Stagger stagger{};
  for (const char axis : key ? lower_case(key.text()) : "") {
    if (axis < 'x' || axis > 'z' || std::exchange(stagger.at(axis - 'x'), true)) {
      throw key.error("is '{}'; list each axis once, as in \"x\" or \"yz\", or remove the key",
                      key.text());
    }
  }
  return key.axes()(stagger);
}

// What one table says of the six faces.
class FaceTable {
 public:
  // It gives only those faces that it names, unless it `is_default`.
  FaceTable(const Setting& table, const Vocabulary& vocabulary, bool is_default)
      : faces_(table, is_default ? WordList{"periodic", "zero_gradient", "fixed"}
                                 : WordList{"zero_gradient", "fixed", "periodic"}),
        is_default_(is_default) {
    for (int face = 0; face < 6; ++face) {
      if (at(face).type == "fixed" && at(face).value)
        values_.at(face) = std::make_shared<Equation>(*at(face).value, vocabulary, false);
    }
  }

  [[nodiscard]] const FaceSettings& settings() const { return faces_; }

  void apply_to(Variable& field) const {
    for (int face = 0; face < 6; ++face) {
      if (!is_default_ && !at(face).setting) continue;
      Face& kind = face % 2 == 0 ? field.bounds[face / 2].low : field.bounds[face / 2].high;
      if (!is_default_ && at(face).is_periodic() != (kind == Face::periodic)) {
        throw at(face).setting.error(
            "{0} is {1} for every field, and only [boundary] can change that; set boundary.{0}",
            field.table.axes().name(face / 2), kind == Face::periodic ? "periodic" : "closed");
      }
      const bool is_fixed = at(face).type == "fixed" && (!is_default_ || field.is_stepped());
      const Face closed = is_fixed ? Face::fixed : Face::zero_gradient;
      kind = at(face).is_periodic() ? Face::periodic : closed;
      field.face_values.at(face) = is_fixed ? values_.at(face) : nullptr;
    }
  }

 private:
  [[nodiscard]] const FaceSetting& at(int face) const { return faces_.at(face / 2, face % 2); }

  FaceSettings faces_;
  bool is_default_;
  std::array<std::shared_ptr<const Equation>, 6> values_;
};

void check_staggered_faces(const Variable& field) {
  for (int a = 0; a < 3; ++a) {
    const Axis& axis = field.bounds[a];
    if (!axis.is_pinned()) continue;
    if (axis.low != Face::fixed || axis.high != Face::fixed) {
      throw field.table["at"].error(
          "a field that is staggered along the closed axis {0} must be fixed on both its faces; "
          "add boundary = {{ {0} = \"fixed\" }} to it",
          field.table.axes().name(a));
    }
    const auto& low = field.face_values.at(2 * a);
    if (field.role == Role::constant && low && low->is_timed()) {
      throw field.table["boundary"].error(
          "a constant's samples on {}_min cannot change with t; use t in its value too",
          field.table.axes().name(a));
    }
  }
}

void read_formulas(Variable& field, const Vocabulary& vocabulary, const System& system) {
  const Setting rate = field.table["rate"], value = field.table["value"],
                initial = field.table["initial"];
  if (rate && value) throw value.error("give this or a rate, not both");
  if (!rate && !value)
    throw field.table.error("give a rate, which is its time derivative, or a value");
  if (value.is_table() && initial)
    throw initial.error("a value from a file is a constant, which has no initial value; remove it");
  if (value && initial && system.stepper != Stepper::euler) {
    throw value.error(
        "with `initial`, this is the value at the next step, which needs pde.stepper = \"euler\"; "
        "for a derived field, remove `initial`");
  }
  if (!value.is_table()) field.formula.emplace(rate ? rate : value, vocabulary, true);
  if (field.table["exact"]) field.exact.emplace(field.table["exact"], vocabulary, false);
  if (initial.is_table() || value.is_table()) {
    field.file.emplace(initial ? initial : value, system.grid, 0);
    field.file->refuse_above(system.precision.largest(),
                             system.precision.or_fp64("use other units"));
  } else if (initial) {
    field.initial.emplace(initial, vocabulary, false);
  }

  if (rate || initial) {
    field.role = rate ? Role::rate : Role::next_value;
  } else {
    const bool changes =
        field.formula && (field.formula->is_timed() || !field.formula->fields_read().empty());
    field.role = changes ? Role::derived : Role::constant;
  }
}

}  // namespace

void read_fields(const Deck& deck, System& system) {
  const Setting tables = deck["field"];
  Vocabulary vocabulary{tables.keys(), {}, system.grid.spacing, system.time_step};
  if (vocabulary.fields.size() > System::most_fields) {
    throw tables.error("there are {} fields; the limit is {}", vocabulary.fields.size(),
                       System::most_fields);
  }
  for (const std::string& name : vocabulary.fields) {
    const Setting table = tables[name];
    check_name(table, name);
    table.allow({"rate", "value", "initial", "exact", "at", "boundary"});
    vocabulary.staggers.push_back(read_stagger(table["at"]));
    system.fields.push_back({.name = name, .table = table, .stagger = vocabulary.staggers.back()});
  }

  const FaceTable common(deck["boundary"], vocabulary, true);
  system.periodic = common.settings().periodic();
  system.faces = common.settings().describe();
  for (Variable& field : system.fields) {
    read_formulas(field, vocabulary, system);
    for (int a = 0; a < 3; ++a)
      field.bounds[a] = {.cells = system.grid.cells[a], .is_staggered = field.stagger.at(a)};
    field.bounds.sweep_axis = system.grid.axes(2);
    common.apply_to(field);
    if (field.table["boundary"])
      FaceTable(field.table["boundary"], vocabulary, false).apply_to(field);
    check_staggered_faces(field);
  }
}

}  // namespace spillway::pde
