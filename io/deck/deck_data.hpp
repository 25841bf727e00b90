// What a deck and its settings share. Only their own source files include this.
#pragma once

#include <toml++/toml.h>

#include <set>

#include "io/deck/deck.hpp"

namespace spillway {

struct DeckData {
  std::filesystem::path file;
  std::string source;
  std::vector<std::string> overrides;
  toml::table root;
  Parameters parameters;
  DeckValues values;
  std::map<std::string, Setting> inputs;
  std::set<std::string> used;
  std::set<std::string> used_parameters;  // By keys outside [parameters].
  WordList warnings;
  std::optional<DeckValues> started_with;
  Axes axes;
};

struct DeepNesting {
  Index line;
  std::string limit;  // The one that is passed.
};

// The first place where TOML text nests too deeply to be parsed safely.
std::optional<DeepNesting> find_deep_nesting(std::string_view text);

// Applies one "dotted.key=value". The nodes that it adds have no source line.
void apply_override(toml::table& root, const std::string& assignment);

}  // namespace spillway
