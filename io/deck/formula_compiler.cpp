#include "io/deck/formula_compiler.hpp"

#include "io/deck/formula_syntax.hpp"

namespace spillway {

Formula compile_formula(const std::string& text, const Parameters& parameters, Axes axes) {
  const std::map<std::string, Operator> variables{{{axes.name(0)}, Operator::x},
                                                  {{axes.name(1)}, Operator::y},
                                                  {{axes.name(2)}, Operator::z},
                                                  {"t", Operator::time}};
  Formula formula;
  for (const Term& term : parse_formula(text, Formula::most_terms)) {
    if (formula.is_full()) {
      throw bad_input(
          "a formula of t may have at most {} numbers, names and operations; shorten it",
          Formula::most_terms);
    }
    if (term.kind == Term::Kind::number || term.kind == Term::Kind::operation) {
      formula.append(term.op, term.number);
    } else if (term.kind == Term::Kind::name && variables.contains(term.name)) {
      formula.append(variables.at(term.name));
    } else if (term.kind == Term::Kind::name &&
               (term.name == "pi" || parameters.contains(term.name))) {
      formula.append(Operator::number,
                     term.name == "pi" ? elementary::pi : parameters.at(term.name));
    } else {
      throw bad_input("cannot read it at '{}'", term.name);
    }
  }
  return formula;
}

}  // namespace spillway
