#include "io/deck/expression.hpp"

#include <muParser.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "io/base/error.hpp"
#include "io/base/words.hpp"
#include "io/deck/formula_compiler.hpp"
#include "io/deck/formula_syntax.hpp"

namespace spillway {
namespace {

// On a grid, sin(x) meets the same few arguments billions of times, and costs more than the rest of
// a typical formula. So each slow function remembers its recent results.
template <double (*Function)(double)>
double remembered(double argument) {
  struct Memo {
    std::uint64_t inverted_bits;  // Zero, as at the start, stands for a NaN that never arises.
    double result;
  };
  constexpr int index_bits = 14;
  thread_local std::array<Memo, 1U << index_bits> memos;
  const auto key = ~std::bit_cast<std::uint64_t>(argument);
  Memo& memo = memos[key * 0x9E3779B97F4A7C15U >> (64 - index_bits)];
  if (memo.inverted_bits != key) memo = {key, Function(argument)};
  return memo.result;
}

void define_language(mu::Parser& parser) {
  parser.ClearConst();
  parser.ClearFun();
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineFun("sin", remembered<::sin>);
  parser.DefineFun("cos", remembered<::cos>);
  parser.DefineFun("tan", remembered<::tan>);
  parser.DefineFun("tanh", remembered<::tanh>);
  parser.DefineFun("exp", remembered<::exp>);
  parser.DefineFun("log", remembered<::log>);
  parser.DefineFun("atan2", +[](double y, double x) { return std::atan2(y, x); });
  parser.DefineFun("sqrt", +[](double v) { return std::sqrt(v); });
  parser.DefineFun("abs", +[](double v) { return std::abs(v); });
  parser.DefineFun("min", +[](const double* v, int n) { return *std::min_element(v, v + n); });
  parser.DefineFun("max", +[](const double* v, int n) { return *std::max_element(v, v + n); });
}

bool starts_name(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool continues_name(char c) { return starts_name(c) || (c >= '0' && c <= '9'); }

// The parser would take these for an assignment and for a product with a missing factor.
void refuse_foreign_operators(const std::string& text) {
  if (text.find("**") != std::string::npos) throw bad_input("write a power as ^, not **");
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i + 1] == '=' && std::string_view("<>!=").find(text[i]) != std::string_view::npos) {
      ++i;
    } else if (text[i] == '=') {
      throw bad_input("write a comparison as ==, not =");
    }
  }
}

}  // namespace

struct Expression::Engine {
  mu::Parser parser;
  Point at{};
  double time = 0;

  Engine(const std::string& text, const Parameters& parameters, Axes axes) {
    define_language(parser);
    for (const auto& [name, value] : parameters) parser.DefineConst(name, value);
    for (int axis = 0; axis < 3; ++axis) parser.DefineVar({axes.name(axis)}, &at.at(axis));
    parser.DefineVar("t", &time);
    // The optimiser rounds the constant operands of && and || to integers, so 0.5 would be false.
    parser.EnableOptimizer(text.find_first_of("&|") == std::string::npos);
    parser.SetExpr(text);
  }
};

Expression::Expression(double constant) : constant_(constant) {}

Expression::Expression(std::string text, const Parameters& parameters, Timing timing, Axes axes)
    : text_(std::move(text)), axes_(axes) {
  if (text_.size() > max_length) {
    throw bad_input("it has {} characters; the limit is {}", text_.size(), max_length);
  }
  std::ranges::replace_if(text_, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  refuse_foreign_operators(text_);
  for (const std::string& name : names_in(text_)) {
    if (name == "x" || name == "y" || name == "z") {
      varies_.at(axes(name[0] - 'x')) = true;
    } else if (const auto found = parameters.find(name); found != parameters.end()) {
      parameters_.insert(*found);
    } else if (name == "t") {
      if (timing == Timing::fixed)
        throw bad_input("'t' is reserved for the time, on which only faces and sources may depend");
      is_timed_ = true;
    } else {
      WordList known{"x", "y", "z", "pi"};
      for (const auto& parameter : parameters) known.push_back(parameter.first);
      known.insert(known.end(), function_names().begin(), function_names().end());
      throw bad_input("unknown name '{}'; {}", name, suggest(name, known));
    }
  }
  try {
    engine_ = std::make_unique<Engine>(text_, parameters_, axes_);
    constant_ = engine_->parser.Eval();
  } catch (const mu::ParserError& error) {
    throw bad_input("{}; check its brackets and operators", error.GetMsg());
  }
  if (engine_->parser.GetNumResults() != 1) {
    throw bad_input("a comma may only part a function's arguments; write decimals with a point");
  }
  if (is_constant()) engine_.reset();
  if (is_timed_) static_cast<void>(compiled());
}

Formula Expression::compiled() const {
  return is_constant() ? Formula(constant_) : compile_formula(text_, parameters_, axes_);
}

Expression::Expression(const Expression& other)
    : text_(other.text_),
      parameters_(other.parameters_),
      axes_(other.axes_),
      varies_(other.varies_),
      is_timed_(other.is_timed_),
      constant_(other.constant_),
      engine_(other.engine_ ? std::make_unique<Engine>(text_, parameters_, axes_) : nullptr) {}

Expression::Expression(Expression&&) noexcept = default;
Expression::~Expression() = default;

Expression& Expression::operator=(Expression other) noexcept {
  text_ = std::move(other.text_);
  parameters_ = std::move(other.parameters_);
  axes_ = other.axes_;
  varies_ = other.varies_;
  is_timed_ = other.is_timed_;
  constant_ = other.constant_;
  engine_ = std::move(other.engine_);
  return *this;
}

double Expression::operator()(const Point& at, double time) {
  if (!engine_) return constant_;
  engine_->at = at;
  engine_->time = time;
  return engine_->parser.Eval();
}

std::vector<std::string> Expression::names_in(const std::string& text) {
  std::vector<std::string> names;
  for (auto at = text.begin(); at != text.end();) {
    // A number's letters, as in 1.e-3, are skipped with it.
    const bool is_name = starts_name(*at);
    const auto end = std::find_if_not(
        at, text.end(), [&](char c) { return continues_name(c) || (!is_name && c == '.'); });
    std::string word(at, end);
    if (is_name && word != "pi" && std::ranges::count(function_names(), word) == 0) {
      names.push_back(std::move(word));
    }
    at = end == at ? at + 1 : end;
  }
  return names;
}

bool Expression::can_name_parameter(const std::string& name) {
  const bool reserved = name == "x" || name == "y" || name == "z" || name == "t";
  return !reserved && names_in(name) == std::vector{name};
}

}  // namespace spillway
