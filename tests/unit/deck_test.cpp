#include "io/deck/deck.hpp"

#include <cmath>

#include "io/base/quantities.hpp"
#include "io/output/table.hpp"
#include "tests/catch.hpp"
#include "tests/unit/errors.hpp"

namespace spillway::test {
namespace {

double value_of(const std::string& text) { return Expression(text, {{"speed", 40}})({2, 3, 5}); }

TEST_CASE("Expressions follow the documented rules") {
  CHECK(value_of("-2^2") == -4);
  CHECK(value_of("2^3^2") == 512);
  CHECK(value_of("-x^2") == -4);
  CHECK(value_of("2^-1") == 0.5);
  CHECK(value_of("1/64") == 0.015625);
  CHECK(value_of("log(exp(2))") == 2);
  CHECK(value_of("x < y && y <= z ? speed : 0") == 40);
  CHECK(value_of("x == 1 || x != 2") == 0);
  CHECK(value_of("min(x, y, 1.e0) + max(x, z) + abs(-1) + sqrt(4)") == 9);
  CHECK(value_of("atan2(1, 0)") == value_of("pi / 2"));
  CHECK(value_of("sin(x) + cos(x) + tan(x) + tanh(x)") ==
        std::sin(2) + std::cos(2) + std::tan(2) + std::tanh(2));
}

TEST_CASE("Remembered functions give the library's values") {
  Expression sine("sin(x)", {});
  int wrong = 0;
  for (int i = 0; i < 200000; ++i) {
    const double x = i % 50021 * 1e-3;
    wrong += sine({x, 0, 0}) != std::sin(x) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("Bad expressions are refused with a fix") {
  const auto problem = [](const std::string& text) { return refusal([&] { value_of(text); }); };
  CHECK(says(problem("sped * 2"), "did you mean 'speed'?"));
  CHECK(says(problem("sin(t)"), "reserved"));
  CHECK(says(problem("x = 1"), "=="));
  CHECK(says(problem("x ** 2"), "^"));
  CHECK(says(problem("1,5"), "point"));
  CHECK(says(problem(std::string(20000, '1')), "limit"));
  for (const char* text : {"", "sin(x", "2 x", "1 +", "x ? 1", "sin()", "\"a\""}) {
    CAPTURE(text);
    CHECK_FALSE(problem(text).empty());
  }
}

TEST_CASE("--set reaches tables, lists and named items") {
  const Deck deck = Deck::parse(
      "[parameters]\nb = '2*a'\na = 1\n[[probe]]\nname = 'p'\nposition = [0, 0, 'b']\n", "d.toml",
      {"parameters.a=4", "probe.p.position.0=7", "probe.0.name=q r", "run.wall_time=01:02:03",
       "memory.mode=streamed", "memory.mode=unified"});
  const Setting probe = deck["probe"].items().at(0);
  CHECK(probe["position"].vector() == Point{7, 0, 8});
  CHECK(probe["name"].text() == "q r");
  CHECK(deck["run"]["wall_time"].duration() == 3723);
  CHECK(deck["memory"]["mode"].text() == "unified");
  CHECK(deck["memory"]["mode"].place() == "--set memory.mode");
  CHECK(probe["position"].place() == "d.toml:6: probe.0.position");
  CHECK(Deck::parse(deck.text(), "copy.toml")["probe"].items().at(0)["position"].vector() ==
        Point{7, 0, 8});
}

TEST_CASE("Decks that would loop or recurse are refused") {
  const auto problem = [](const std::string& text) {
    return refusal([&] { Deck::parse(text, "d.toml"); });
  };
  CHECK(says(problem("[parameters]\na = 'b'\nb = 'a'"), "itself"));
  CHECK(says(problem("[parameters]\npi = 3"), "another name"));
  CHECK(says(problem("a = " + std::string(100000, '[')), "d.toml:1"));
  std::string key = "a";
  for (int i = 0; i < 100000; ++i) key += ".a";
  CHECK(says(problem(key + " = 1"), "at most 64 parts"));
  CHECK(says(problem(R"("\"".)" + key + " = 1"), "at most 64 parts"));
  CHECK(says(problem("b = {c = '''\n''', " + key + " = 1}"), "d.toml:2: a key may have"));
  CHECK(says(refusal([&] { Deck::parse("", "d.toml", {"b={" + key + "=1}"}); }), "64 parts"));
  CHECK(says(problem("a = " + std::string(17, '[') + std::string(17, ']')), "16 deep"));
  const std::string busy = std::string(99, '[') + std::string(99, '.');
  CHECK(problem("# " + busy + "\na = '" + busy + "'\nb = \"\"\"\n" + busy + "\"\"\"\"").empty());
}

TEST_CASE("Sizes and durations are parsed whole or not at all") {
  CHECK(parse_bytes("8 GiB") == 8 * GiB);
  CHECK(parse_bytes("1.5gb") == 1'500'000'000);
  CHECK(parse_bytes("2G") == 2 * GiB);
  CHECK(parse_bytes("4096") == 4096);
  for (const char* text : {"", "GiB", "8 GiBs", "-1", "nan", "1e30", "8 apples"})
    CHECK_FALSE(parse_bytes(text));
  CHECK(parse_duration("24:00:00") == 86400);
  CHECK(parse_duration("2-01:00:30") == 2 * 86400 + 3630);
  for (const char* text : {"", "90", "1:00", "1:60:00", "1:00:00x", "-1:00:00"})
    CHECK_FALSE(parse_duration(text));
}

TEST_CASE("Names stay text in a CSV header") {
  CHECK(csv_field("plain name") == "plain name");
  CHECK(csv_field("a,\"b\"") == "\"a,\"\"b\"\"\"");
  CHECK(csv_field("=1+1") == "'=1+1");
}

}  // namespace
}  // namespace spillway::test
