// Formulas in decks.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/base/grid.hpp"
#include "kernels/common/formula.hpp"

namespace spillway {

using Parameters = std::map<std::string, double>;

// Whether a formula may use the time, t.
enum class Timing : std::uint8_t { fixed, timed };

// A formula of x, y, z, t and named parameters. Evaluating changes it, so each thread needs a copy.
// Its text has the user's axes, and its functions have the engine's.
class Expression {
 public:
  static constexpr std::size_t max_length = 10000;

  explicit Expression(double constant = 0);
  // Throws a bad-input error that says what is wrong, but not where the text came from.
  Expression(std::string text, const Parameters& parameters, Timing timing = Timing::fixed,
             Axes axes = {});
  Expression(const Expression& other);
  Expression(Expression&& other) noexcept;
  Expression& operator=(Expression other) noexcept;
  ~Expression();

  double operator()(const Point& at, double time = 0);

  // Only a formula of t is sure to be short enough for this.
  [[nodiscard]] Formula compiled() const;

  [[nodiscard]] bool varies_along(int axis) const { return varies_.at(axis); }
  [[nodiscard]] bool is_timed() const { return is_timed_; }
  [[nodiscard]] bool is_uniform() const { return !varies_[0] && !varies_[1] && !varies_[2]; }
  [[nodiscard]] bool is_constant() const { return is_uniform() && !is_timed_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  // Another formula of the same parameters and axes.
  [[nodiscard]] Expression with_text(std::string text) const {
    return {std::move(text), parameters_, Timing::timed, axes_};
  }
  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] const Parameters& parameters_used() const { return parameters_; }

  // The names in `text` that are neither functions nor `pi`.
  static std::vector<std::string> names_in(const std::string& text);
  static bool can_name_parameter(const std::string& name);

 private:
  struct Engine;

  std::string text_;
  Parameters parameters_;
  Axes axes_;
  std::array<bool, 3> varies_{};
  bool is_timed_ = false;
  double constant_ = 0;
  std::unique_ptr<Engine> engine_;
};

}  // namespace spillway
