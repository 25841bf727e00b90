#include <random>

#include "io/deck/row_formula.hpp"
#include "sim/physics/common/steady_state.hpp"
#include "tests/catch.hpp"

namespace spillway {
namespace {

std::string random_formula(std::mt19937& random, int depth) {
  const auto pick = [&](const WordList& words) { return words[random() % words.size()]; };
  const auto part = [&] { return random_formula(random, depth - 1); };
  if (depth == 0)
    return pick({"x", "y", "z", "t", "t", "pi", "k", "2", "0.5", ".25", "1e-1", "3."});
  std::string text = part();
  switch (random() % 8) {
    case 0:
      return pick({"sin", "cos", "tanh", "abs", "exp"}) + "(" + text + ")";
    case 1:
      text = pick({"min(", "max(", "atan2("}) + text + ", ";
      return text + part() + ")";
    case 2:
      return "(-" + text + ")";
    case 3:
      text += " ? " + part();
      return "(" + text + " : " + part() + ")";
    default:
      text += pick({"+", " - ", "*", "/", "*", "+", "^", "<", ">=", "!=", " && ", "||"});
      return text + part();
  }
}

}  // namespace

TEST_CASE("A compiled formula means what the parser says") {
  std::mt19937 random(17);
  for (int i = 0; i < 3000; ++i) {
    const std::string text = random_formula(random, 3) + " + 0 * t";
    CAPTURE(text);
    Expression parsed(text, {{"k", 1.3}}, Timing::timed);
    const double expected = parsed({0.3, 0.7, 1.1}, 0.9);
    if (std::abs(expected) < 1e6)
      REQUIRE(parsed.compiled().at_time(0.9)(0.3, 0.7, 1.1) ==
              Approx(expected).margin(1e-9).epsilon(1e-9));
  }
  CHECK(Expression("-t^2^-1 * min(3, 2, t)", {}, Timing::timed).compiled().at_time(4)(0, 0, 0) ==
        Approx(-4));
}

TEST_CASE("A row of a formula has the values of its points") {
  std::mt19937 random(5);
  const Grid grid{{6, 3, 2}, {0.3, 0.7, 0.4}, {-0.8, -1, 0.1}};
  for (int i = 0; i < 3000; ++i) {
    const std::string text = random_formula(random, 3);
    CAPTURE(text);
    Expression parsed(text, {{"k", 1.3}}, Timing::timed, Axes(i % 3));
    RowFormula rows(parsed);
    for (const auto [first, y, z] : {Cell{0, 0, 0}, Cell{0, 2, 1}, Cell{2, 1, 0}}) {
      std::array<double, 4> row{};
      rows.fill(grid, first, y, z, row);
      for (int x = 0; x < 4; ++x) {
        const double expected = parsed(grid.centre(first + x, y, z));
        // The parser folds no constants in a formula that has && or ||, but does in its parts.
        const double slack = text.find_first_of("&|") == std::string::npos ? 0 : 1e-12;
        REQUIRE((std::isnan(expected) ? std::isnan(row[x])
                                      : row[x] == Approx(expected).epsilon(slack)));
      }
    }
  }
}

TEST_CASE("Every number but zero is true, constant or not") {
  const auto value = [](const char* text) { return Expression(text, {{"k", 0.3}})({0.5, 0, 0}); };
  for (const char* text : {"0.5 && 1", "k || 0", "-k && k", "x && k", "(k || 0) * 2 * x"}) {
    CAPTURE(text);
    CHECK(value(text) == 1);
  }
  CHECK(value("k && 0") == 0);
}

TEST_CASE("The elementary functions agree with the library's") {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> unit(-1, 1);
  double worst = 0;
  const auto compare = [&](double found, double expected) {
    worst = std::max(worst, std::abs(found / expected - 1));
  };
  for (int i = 0; i < 20000; ++i) {
    const double x = unit(random) * std::pow(10, i % 9 - 6), y = unit(random);
    compare(elementary::exp(x), std::exp(x));
    compare(elementary::log(std::abs(x)), std::log(std::abs(x)));
    compare(elementary::sin(x), std::sin(x));
    compare(elementary::cos(x), std::cos(x));
    compare(elementary::tanh(x), std::tanh(x));
    compare(elementary::atan2(x, y), std::atan2(x, y));
    compare(elementary::pow(std::abs(x), y), std::pow(std::abs(x), y));
  }
  CHECK(worst < 1e-14);
  CHECK(elementary::exp(-1e9) == 0);
  CHECK(elementary::pow(-2, 3) == -8);
  CHECK(std::isnan(elementary::log(-1)));
}

TEST_CASE("The change that is left is not underestimated") {
  for (const double rate : {1e-3, 0.01, 0.1}) {
    for (const double frequency : {0.0, 0.05, 1.0}) {
      std::vector<double> samples(150);
      for (int i = 0; double& sample : samples)
        sample = std::exp(-rate * i) * std::cos(frequency * i), ++i;
      CAPTURE(rate, frequency);
      CHECK(change_left(samples) >= std::abs(samples.back()));
      CHECK(change_left(samples) < 1e3 * std::exp(-rate * 150));
    }
  }
}

TEST_CASE("Only a history that goes nowhere counts as swinging") {
  const auto swings = [](double rate, double frequency, double drift) {
    std::vector<double> samples(150);
    for (int i = 0; double& sample : samples)
      sample = std::exp(-rate * i) * std::cos(frequency * i) + drift * i, ++i;
    return only_swings(samples);
  };
  CHECK(swings(0, 1, 0));
  CHECK_FALSE(swings(0.01, 1, 0));
  CHECK_FALSE(swings(1e-6, 0, 0));
  CHECK_FALSE(swings(0, 1, 0.01));
}

}  // namespace spillway
