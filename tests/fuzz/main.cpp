// libFuzzer's entry point. SPILLWAY_PARSER names the parser; scripts/fuzz runs them all.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace spillway::fuzz;
  static const char* name = std::getenv("SPILLWAY_PARSER");
  static const Parser parser = parsers().at(name != nullptr ? name : "deck");
  accepts(parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}
