#include "io/text_fields.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "io/words.hpp"

namespace spillway {
namespace {

std::string_view without_quotes(std::string_view field) {
  const bool quoted = field.size() > 1 && field.starts_with('"') && field.ends_with('"');
  return quoted ? without_blanks(field.substr(1, field.size() - 2)) : field;
}

}  // namespace

std::string_view without_blanks(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

Fields split_line(std::string_view line, char separator) {
  Fields fields;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size()) {
      quoted = quoted != (line[at] == '"');
      if (quoted || (line[at] != separator && (separator != ' ' || line[at] != '\t'))) continue;
    }
    const std::string_view field = without_blanks(line.substr(start, at - start));
    if (separator != ' ' || !field.empty()) fields.push_back(without_quotes(field));
    start = at + 1;
  }
  return fields;
}

std::optional<SpeltNumber> read_number(std::string_view field) {
  double sign = 1;
  for (const std::string_view prefix : {"+", "-", "\u2212"}) {
    if (!field.starts_with(prefix)) continue;
    field.remove_prefix(prefix.size());
    sign = prefix == "+" ? 1 : -1;
    break;
  }
  if (field.starts_with('-') || field.starts_with(',') || field.ends_with(',')) return {};

  SpeltNumber number{};
  std::string plain(field);
  if (const std::size_t at = plain.find_first_of(".,"); at != std::string::npos) {
    number.mark = std::exchange(plain[at], '.');
    number.could_group = at >= 1 && at <= 3 && plain.size() == at + 4 && plain[0] != '0' &&
                         plain.find_first_of("eE") == std::string::npos;
  }
  const auto [end, error] =
      std::from_chars(plain.data(), plain.data() + plain.size(), number.value);
  if (error != std::errc{} || end != plain.data() + plain.size()) return {};
  number.value *= sign;
  return number;
}

bool stands_for_number(std::string_view field) {
  static const WordList marks{"#div/0!", "#n/a",    "#name?", "#null!", "#num!", "#ref!",
                              "#spill!", "#value!", "n/a",    "na",     "none",  "null"};
  return std::ranges::count(marks, lower_case(field)) > 0;
}

}  // namespace spillway
