// The TOML parser, and everything that walks its tables, recurses once for each part of a dotted
// key and each bracket. So these are counted before it sees the text.
#include <algorithm>

#include "io/deck/deck_data.hpp"

namespace spillway {
namespace {

// The length of the string that `text` starts with, or as much of it as the parser would take.
std::size_t string_length(std::string_view text) {
  const char quote = text.front();
  const std::string triple(3, quote);
  const bool is_long = text.starts_with(triple);
  for (std::size_t at = is_long ? 3 : 1; at < text.size(); ++at) {
    if (text[at] == '\\' && quote == '"') {
      ++at;
    } else if (is_long && text.substr(at).starts_with(triple)) {
      // It may end in one or two quotes of its own.
      return std::min({text.find_first_not_of(quote, at), at + 5, text.size()});
    } else if (!is_long && (text[at] == quote || text[at] == '\n')) {
      return at + 1;
    }
  }
  return text.size();
}

}  // namespace

std::optional<DeepNesting> find_deep_nesting(std::string_view text) {
  constexpr int max_key_parts = 64, max_brackets = 16;
  int dots = 0, brackets = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"' || c == '\'') {
      at += string_length(text.substr(at));
    } else {
      at = c == '#' ? std::min(text.find('\n', at), text.size()) : at + 1;
    }
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') brackets = std::max(brackets - 1, 0);
    if (c == '.') ++dots;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (dots < max_key_parts && brackets <= max_brackets) continue;
    return DeepNesting{1 + std::count(text.begin(), text.begin() + at, '\n'),
                       brackets > max_brackets
                           ? fmt::format("brackets may nest at most {} deep", max_brackets)
                           : fmt::format("a key may have at most {} parts", max_key_parts)};
  }
  return {};
}

}  // namespace spillway
