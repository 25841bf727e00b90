// What a deck and its settings share. Only their own source files include this.
#pragma once

#include <toml++/toml.h>

#include <set>

#include "io/deck.hpp"

namespace spillway {

struct DeckData {
  std::filesystem::path file;
  toml::table root;
  Parameters parameters;
  DeckValues values;
  std::set<std::string> used;
};

// Applies one "dotted.key=value". The nodes that it adds have no source line.
void apply_override(toml::table& root, const std::string& assignment);

}  // namespace spillway
