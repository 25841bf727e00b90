#pragma once

namespace spillway {

// CMakeLists.txt reads this line.
constexpr const char* program_version = "0.1.0";

}  // namespace spillway
