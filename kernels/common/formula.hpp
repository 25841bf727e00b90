// A deck's formula of position and time, in a form that a kernel can evaluate.
#pragma once

#include "kernels/common/elementary.hpp"

namespace spillway {

// In order of the number of operands.
// clang-format off
enum class Operator : std::uint8_t {
  number, x, y, z, time,
  negate, sin, cos, tan, tanh, exp, log, sqrt, abs,
  add, subtract, multiply, divide, power, atan2, min, max,
  less, less_or_equal, greater, greater_or_equal, equal, unequal, both, either,
  choose
};
// clang-format on

SPILLWAY_HD constexpr int operands_of(Operator op) {
  if (op <= Operator::time) return 0;
  if (op <= Operator::abs) return 1;
  return op == Operator::choose ? 3 : 2;
}

SPILLWAY_HD double apply(Operator op, const double* operands) {
  const double a = operands[0], b = operands_of(op) > 1 ? operands[1] : 0;
  // clang-format off
  switch (op) {
    case Operator::negate:           return -a;
    case Operator::sin:              return elementary::sin(a);
    case Operator::cos:              return elementary::cos(a);
    case Operator::tan:              return elementary::sin(a) / elementary::cos(a);
    case Operator::tanh:             return elementary::tanh(a);
    case Operator::exp:              return elementary::exp(a);
    case Operator::log:              return elementary::log(a);
    case Operator::sqrt:             return square_root(a);
    case Operator::abs:              return magnitude(a);
    case Operator::add:              return a + b;
    case Operator::subtract:         return a - b;
    case Operator::multiply:         return a * b;
    case Operator::divide:           return a / b;
    case Operator::power:            return elementary::pow(a, b);
    case Operator::atan2:            return elementary::atan2(a, b);
    case Operator::min:              return b < a ? b : a;
    case Operator::max:              return a < b ? b : a;
    case Operator::less:             return a < b ? 1 : 0;
    case Operator::less_or_equal:    return a <= b ? 1 : 0;
    case Operator::greater:          return a > b ? 1 : 0;
    case Operator::greater_or_equal: return a >= b ? 1 : 0;
    case Operator::equal:            return a == b ? 1 : 0;
    case Operator::unequal:          return a != b ? 1 : 0;
    case Operator::both:             return a != 0 && b != 0 ? 1 : 0;
    case Operator::either:           return a != 0 || b != 0 ? 1 : 0;
    default:                         return a != 0 ? b : operands[2];
  }
  // clang-format on
}

// Postfix code for a stack machine. It is small enough that a kernel can take three as arguments.
class Formula {
 public:
  static constexpr int most_terms = 96;

  Formula() = default;  // It has no terms yet.
  explicit Formula(double constant) { append(Operator::number, constant); }

  [[nodiscard]] bool is_full() const { return size_ == most_terms; }

  // An operation on numbers alone is carried out at once.
  void append(Operator op, double number = 0) {
    const int operands = operands_of(op);
    bool is_known = operands > 0;
    for (int i = 1; i <= operands; ++i) is_known = is_known && ops_[size_ - i] == Operator::number;
    if (is_known) {
      size_ -= operands;
      number = apply(op, numbers_ + size_);
    }
    ops_[size_] = is_known ? Operator::number : op;
    numbers_[size_++] = number;
  }

  // What is left to work out for each point.
  [[nodiscard]] Formula at_time(double time) const {
    Formula rest;
    for (int i = 0; i < size_; ++i) {
      const bool is_time = ops_[i] == Operator::time;
      rest.append(is_time ? Operator::number : ops_[i], is_time ? time : numbers_[i]);
    }
    return rest;
  }

  // Of a formula that no longer holds the time.
  SPILLWAY_HD double operator()(double x, double y, double z) const {
    return size_ == 1 && ops_[0] == Operator::number ? numbers_[0] : evaluate(x, y, z);
  }

 private:
  [[nodiscard]] SPILLWAY_CALLED double evaluate(double x, double y, double z) const {
    double stack[most_terms];
    stack[0] = 0;
    int depth = 0;
    for (int i = 0; i < size_; ++i) {
      const Operator op = ops_[i];
      depth -= operands_of(op);
      if (operands_of(op) > 0) {
        stack[depth] = apply(op, stack + depth);
      } else if (op == Operator::number) {
        stack[depth] = numbers_[i];
      } else {
        stack[depth] = op == Operator::x ? x : (op == Operator::y ? y : z);
      }
      ++depth;
    }
    return stack[0];
  }

  double numbers_[most_terms] = {};
  Operator ops_[most_terms] = {};
  int size_ = 0;
};

// Where the centres of cells lie, for a formula.
struct Placing {
  double first_centre[3] = {}, spacing[3] = {};

  // Indices may be fractional.
  [[nodiscard]] SPILLWAY_HD double value(const Formula& formula, double i, double j,
                                         double k) const {
    return formula(fused(i, spacing[0], first_centre[0]), fused(j, spacing[1], first_centre[1]),
                   fused(k, spacing[2], first_centre[2]));
  }
};

}  // namespace spillway
