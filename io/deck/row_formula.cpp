#include "io/deck/row_formula.hpp"

#include <cmath>

#include "io/deck/formula_syntax.hpp"

namespace spillway {
namespace {

// The terms from `first` to `last`, which are one whole operand.
Syntax slice(const Syntax& syntax, int first, int last) {
  return {syntax.begin() + first, syntax.begin() + last + 1};
}

// `std::fill` makes no vectors at this library's level of optimisation.
void fill_with(double* row, std::size_t count, double value) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) row[i] = value;
}

// The functions are the C library's, as in the parser.
void operate(Operator op, std::span<std::vector<double>> operands) {
  std::vector<double>& a = operands.front();
  const std::vector<double>& b = operands[operands.size() > 1 ? 1 : 0];
  const auto each = [to = a.data(), from = b.data(), count = a.size()](auto function) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) to[i] = function(to[i], from[i]);
  };
  // clang-format off
  switch (op) {
    case Operator::add:      return each(std::plus{});
    case Operator::subtract: return each(std::minus{});
    case Operator::multiply: return each(std::multiplies{});
    case Operator::divide:   return each(std::divides{});
    case Operator::sin:      return each([](double v, double) { return std::sin(v); });
    case Operator::cos:      return each([](double v, double) { return std::cos(v); });
    case Operator::tan:      return each([](double v, double) { return std::tan(v); });
    case Operator::tanh:     return each([](double v, double) { return std::tanh(v); });
    case Operator::exp:      return each([](double v, double) { return std::exp(v); });
    case Operator::log:      return each([](double v, double) { return std::log(v); });
    case Operator::power:    return each([](double v, double w) { return std::pow(v, w); });
    case Operator::atan2:    return each([](double v, double w) { return std::atan2(v, w); });
    default: break;
  }
  // clang-format on
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i] = apply(op, std::array{a[i], b[i], operands.back()[i]}.data());
}

}  // namespace

RowFormula::RowFormula(const Expression& whole) {
  try {
    if (whole.varies_along(0) && (whole.varies_along(1) || whole.varies_along(2)))
      take_apart(whole);
  } catch (const Error&) {
    steps_.clear();  // It nests too deeply, or a part would be too long.
  }
  if (steps_.empty()) steps_.push_back({whole});
}

void RowFormula::take_apart(const Expression& whole) {
  constexpr int most_brackets = 64;
  const Syntax syntax = parse_formula(whole.text(), most_brackets);
  struct Reach {
    int first;
    bool along = false, across = false;
  };
  std::vector<Reach> reaches;
  std::vector<bool> is_in_part(syntax.size());
  for (const Term& term : syntax) {
    Reach reach{static_cast<int>(reaches.size())};
    if (term.kind == Term::Kind::name && (term.name == "x" || term.name == "y" || term.name == "z"))
      (term.name.front() == whole.axes().name(0) ? reach.along : reach.across) = true;
    for (const int operand : term.operands) {
      const Reach& own = reaches[operand];
      reach = {std::min(reach.first, own.first), reach.along || own.along,
               reach.across || own.across};
    }
    for (const int operand : term.operands) is_in_part[operand] = !reach.along || !reach.across;
    reaches.push_back(reach);
  }
  for (int i = 0; i < std::ssize(syntax); ++i) {
    if (reaches[i].along && reaches[i].across) {
      steps_.push_back({.op = syntax[i].op});
    } else if (!is_in_part[i]) {
      steps_.push_back({whole.with_text(text_of(slice(syntax, reaches[i].first, i)))});
    }
  }
}

void RowFormula::evaluate(Step& step, Point at, std::vector<double>& row) const {
  Expression& part = step.part;
  if (!part.varies_along(0)) {
    row.resize(centres_.size());
    return fill_with(row.data(), row.size(), part(at));
  }
  if (step.along_x.empty() || part.varies_along(1) || part.varies_along(2)) {
    step.along_x.clear();
    for (const double x : centres_) step.along_x.push_back(part({x, at[1], at[2]}));
  }
  row = step.along_x;
}

void RowFormula::fill(const Grid& grid, int first_x, int y, int z, std::span<double> row) {
  if (row.empty()) return;
  const auto centre = [&](Index i) { return grid.centre(0, static_cast<double>(first_x + i)); };
  if (centres_.size() != row.size() || centres_.front() != centre(0) ||
      centres_.back() != centre(std::ssize(row) - 1)) {
    centres_.resize(row.size());
    for (Index i = 0; i < std::ssize(row); ++i) centres_[i] = centre(i);
    for (Step& step : steps_) step.along_x.clear();
  }
  std::size_t depth = 0;
  for (Step& step : steps_) {
    const std::size_t operands = operands_of(step.op);
    depth -= operands;
    if (stack_.size() == depth) stack_.emplace_back();
    if (operands == 0) {
      evaluate(step, grid.centre(0, y, z), stack_[depth]);
    } else {
      operate(step.op, std::span(stack_).subspan(depth, operands));
    }
    ++depth;
  }
  std::ranges::copy(stack_.front(), row.begin());
}

}  // namespace spillway
