// The fields of a line of text, and the ways that numbers are spelt in them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace spillway {

using Fields = std::vector<std::string_view>;

std::string_view without_blanks(std::string_view text);

// Without their quotes and outer blanks. A run of spaces is one separator.
Fields split_line(std::string_view line, char separator);

struct SpeltNumber {
  double value;
  char mark;         // '.' or ',' before its decimals; 0 if it has none.
  bool could_group;  // Whether the mark could part thousands instead, as in 1,234.
};

// Nothing unless the whole field is a number. It need not be finite.
std::optional<SpeltNumber> read_number(std::string_view field);

// Whether it is what a spreadsheet or a script writes for want of a number, such as #N/A.
bool stands_for_number(std::string_view field);

}  // namespace spillway
