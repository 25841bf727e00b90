#include <filesystem>

#include "io/base/file.hpp"
#include "tests/catch.hpp"
#include "tests/fuzz/parsers.hpp"

namespace spillway::test {
namespace {

// The fuzzers start from these files, and what they find joins them.
TEST_CASE("Each parser takes its good cases and refuses its bad ones") {
  for (const auto& [name, parser] : fuzz::parsers()) {
    const std::filesystem::path folder = std::filesystem::path(SPILLWAY_FUZZ_CASES) / name;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::filesystem::path& file = entry.path();
      CAPTURE(file);
      CHECK(fuzz::accepts(parser, file_content(file)) ==
            file.filename().string().starts_with("good"));
    }
  }
}

}  // namespace
}  // namespace spillway::test
