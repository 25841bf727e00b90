#include "sim/device/managed.hpp"

#include <cstdlib>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"

namespace spillway {

void require_managed(const std::string& device, bool can_oversubscribe, Index bytes) {
  constexpr const char* way_out = "set memory.mode = \"streamed\", which needs no managed memory";
  if (!can_oversubscribe) {
    throw bad_input("memory.mode: \"unified\" needs concurrent managed access, which {} lacks; {}",
                    device, way_out);
  }
  const char* text = std::getenv("SPILLWAY_MANAGED_LIMIT");
  if (text == nullptr) return;
  const auto limit = parse_bytes(text);
  if (!limit) {
    throw bad_input(
        "SPILLWAY_MANAGED_LIMIT is '{}', which is not a size such as 0 or 8GiB; correct "
        "it, or {}",
        text, way_out);
  }
  if (bytes > *limit) {
    throw bad_input(
        "memory.mode: \"unified\" needs {} of managed memory, but "
        "SPILLWAY_MANAGED_LIMIT allows {}; {}",
        format_bytes(bytes), format_bytes(*limit), way_out);
  }
}

}  // namespace spillway
