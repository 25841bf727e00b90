// The fields of a line of text, and the ways that numbers are spelt in them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/base/words.hpp"

namespace spillway {

using Fields = WordList;

std::string_view without_blanks(std::string_view text);

enum class Blanks : std::uint8_t { dropped, kept };  // Those around a field.

// The fields come without their quotes.
Fields split_csv(std::string_view line, char separator, Blanks blanks = Blanks::dropped);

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
