// A deck's values by key, with formulas evaluated and defaults filled in.
#pragma once

#include <map>
#include <string>

namespace spillway {

struct DeckValue {
  std::string text;
  bool given = true;  // Else it is a default.
};
using DeckValues = std::map<std::string, DeckValue>;

}  // namespace spillway
