#include "io/base/text_fields.hpp"

#include <csv.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace spillway {

std::string_view without_blanks(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

Fields split_csv(std::string_view line, char separator, Blanks blanks) {
  const auto add = [](void* text, std::size_t size, void* fields) {
    static_cast<Fields*>(fields)->emplace_back(std::string_view(static_cast<char*>(text), size));
  };
  Fields fields;
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  if (blanks == Blanks::kept) csv_set_space_func(&parser, [](unsigned char) { return 0; });
  csv_parse(&parser, line.data(), line.size(), add, nullptr, &fields);
  csv_fini(&parser, add, nullptr, &fields);
  csv_free(&parser);
  for (std::string& field : fields) {
    if (blanks == Blanks::dropped) field = without_blanks(field);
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
