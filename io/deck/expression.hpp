// Formulas in decks.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/base/grid.hpp"

namespace spillway {

using Parameters = std::map<std::string, double>;

// A formula of x, y, z and named parameters. Evaluating changes it, so each thread needs a copy.
class Expression {
 public:
  static constexpr std::size_t max_length = 10000;

  explicit Expression(double constant = 0);
  // Throws a bad-input error that says what is wrong, but not where the text came from.
  Expression(std::string text, const Parameters& parameters);
  Expression(const Expression& other);
  Expression(Expression&& other) noexcept;
  Expression& operator=(Expression other) noexcept;
  ~Expression();

  double operator()(const Point& at);

  [[nodiscard]] bool varies_along(int axis) const { return varies_.at(axis); }
  [[nodiscard]] bool is_constant() const { return !varies_[0] && !varies_[1] && !varies_[2]; }
  [[nodiscard]] const Parameters& parameters_used() const { return parameters_; }

  // The names in `text` that are neither functions nor `pi`.
  static std::vector<std::string> names_in(const std::string& text);
  static bool can_name_parameter(const std::string& name);

 private:
  struct Engine;

  std::string text_;
  Parameters parameters_;
  std::array<bool, 3> varies_{};
  double constant_ = 0;
  std::unique_ptr<Engine> engine_;
};

}  // namespace spillway
