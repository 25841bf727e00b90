#include "io/deck/formula_compiler.hpp"

#include <algorithm>
#include <cstdlib>

#include "io/base/error.hpp"

namespace spillway {
namespace {

struct Infix {
  std::string_view symbol;
  Operator op;
  int precedence;
};

// A symbol comes before any that it starts with.
constexpr int sign_precedence = 5;
constexpr std::array<Infix, 13> infixes{{{"||", Operator::either, 1},
                                         {"&&", Operator::both, 2},
                                         {"<=", Operator::less_or_equal, 3},
                                         {">=", Operator::greater_or_equal, 3},
                                         {"==", Operator::equal, 3},
                                         {"!=", Operator::unequal, 3},
                                         {"<", Operator::less, 3},
                                         {">", Operator::greater, 3},
                                         {"+", Operator::add, 4},
                                         {"-", Operator::subtract, 4},
                                         {"*", Operator::multiply, 5},
                                         {"/", Operator::divide, 5},
                                         {"^", Operator::power, 6}}};

const std::map<std::string, Operator>& named_operators() {
  static const std::map<std::string, Operator> all{
      {"x", Operator::x},     {"y", Operator::y},       {"z", Operator::z},
      {"t", Operator::time},  {"sin", Operator::sin},   {"cos", Operator::cos},
      {"tan", Operator::tan}, {"tanh", Operator::tanh}, {"exp", Operator::exp},
      {"log", Operator::log}, {"sqrt", Operator::sqrt}, {"abs", Operator::abs},
      {"min", Operator::min}, {"max", Operator::max},   {"atan2", Operator::atan2}};
  return all;
}

// Parses by precedence climbing.
class Compiler {
 public:
  Compiler(const std::string& text, const Parameters& parameters)
      : left_(text), parameters_(&parameters) {}

  Formula compile() {
    conditional();
    skip("");
    if (!left_.empty()) throw bad_input("cannot read it from '{:.20}' on", left_);
    return formula_;
  }

 private:
  bool skip(std::string_view symbol) {
    while (left_.starts_with(' ')) left_.remove_prefix(1);
    if (!left_.starts_with(symbol)) return false;
    left_.remove_prefix(symbol.size());
    return true;
  }

  static Error too_long() {
    return bad_input("a formula of t may have at most {} numbers, names and operations; shorten it",
                     Formula::most_terms);
  }

  void emit(Operator op, double number = 0) {
    if (formula_.is_full()) throw too_long();
    formula_.append(op, number);
  }

  void conditional() {
    binary(0);
    if (!skip("?")) return;
    conditional();
    skip(":");
    conditional();
    emit(Operator::choose);
  }

  // Takes the operators that bind more tightly than `above`. Powers group from the right.
  void binary(int above) {
    if (++depth_ > Formula::most_terms) throw too_long();
    operand();
    for (;;) {
      const auto next = std::ranges::find_if(infixes, [&](const Infix& infix) {
        return infix.precedence > above && skip(infix.symbol);
      });
      if (next == infixes.end()) break;
      binary(next->precedence - (next->op == Operator::power ? 1 : 0));
      emit(next->op);
    }
    --depth_;
  }

  void operand() {
    if (skip("+")) return binary(sign_precedence);
    if (skip("-")) {
      binary(sign_precedence);
      return emit(Operator::negate);
    }
    if (skip("(")) {
      conditional();
      return static_cast<void>(skip(")"));
    }
    if (!left_.empty() && (std::isdigit(left_[0]) != 0 || left_[0] == '.')) {
      char* end = nullptr;
      const std::string rest(left_);
      emit(Operator::number, std::strtod(rest.c_str(), &end));
      return left_.remove_prefix(end - rest.c_str());
    }
    named();
  }

  void named() {
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const std::string name(left_.begin(), std::ranges::find_if_not(left_, is_letter));
    left_.remove_prefix(name.size());
    if (name == "pi") return emit(Operator::number, elementary::pi);
    if (parameters_->contains(name)) return emit(Operator::number, parameters_->at(name));
    if (!named_operators().contains(name)) throw bad_input("cannot read it at '{:.20}'", left_);
    const Operator op = named_operators().at(name);
    if (operands_of(op) == 0) return emit(op);
    skip("(");
    conditional();
    if (operands_of(op) == 1) emit(op);
    while (skip(",")) {
      conditional();
      emit(op);
    }
    skip(")");
  }

  std::string_view left_;
  const Parameters* parameters_;
  Formula formula_;
  int depth_ = 0;
};

}  // namespace

Formula compile_formula(const std::string& text, const Parameters& parameters) {
  return Compiler(text, parameters).compile();
}

}  // namespace spillway
