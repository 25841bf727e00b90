#include "io/base/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "io/base/words.hpp"

namespace spillway {

std::optional<Index> parse_bytes(std::string_view text) {
  std::string packed = lower_case(text);
  std::erase(packed, ' ');
  double bytes = 0;
  const char* end = packed.data() + packed.size();
  const auto parsed = std::from_chars(packed.data(), end, bytes);
  if (parsed.ec != std::errc{}) return {};
  const std::string_view unit(parsed.ptr, end);
  if (!unit.empty() && unit != "b") {
    const std::size_t power = std::string_view("kmgtp").find(unit[0]);
    const std::string_view tail = unit.substr(1);
    if (power == std::string_view::npos || (!tail.empty() && tail != "b" && tail != "ib"))
      return {};
    bytes *= std::pow(tail == "b" ? 1000.0 : 1024.0, power + 1);
  }
  if (std::isnan(bytes) || bytes < 0 || bytes > 1e18) return {};
  return static_cast<Index>(bytes);
}

std::optional<double> parse_duration(std::string_view text) {
  const bool has_days = text.find('-') != std::string_view::npos;
  constexpr std::array<double, 4> seconds_in{86400, 3600, 60, 1};
  constexpr std::string_view separators = "-::";
  const char* at = text.data();
  const char* end = at + text.size();
  double seconds = 0;
  for (std::size_t part = has_days ? 0 : 1; part < seconds_in.size(); ++part) {
    unsigned count = 0;
    const auto parsed = std::from_chars(at, end, count);
    if (parsed.ec != std::errc{} || (part >= 2 && count >= 60)) return {};
    seconds += count * seconds_in.at(part);
    at = parsed.ptr;
    if (part == separators.size()) break;
    if (at == end || *at != separators[part]) return {};
    ++at;
  }
  if (at != end) return {};
  return seconds;
}

std::string format_bytes(Index bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 999.5; ++unit) value /= 1000;
  return fmt::format("{:.3g} {}", value, units.at(unit));
}

std::string format_duration(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.2g} s", std::max(seconds, 0.01));
  if (seconds < 99.5) return fmt::format("{:.0f} s", seconds);
  if (seconds < 99.5 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string format_count(Index count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

}  // namespace spillway
