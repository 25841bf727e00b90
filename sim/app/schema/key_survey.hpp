// What keys a deck may have, as found by listening to the code that reads decks.
#pragma once

#include <map>
#include <set>

#include "io/deck/deck.hpp"
#include "io/deck/key_uses.hpp"

namespace spillway {

struct KeyFacts {
  std::set<KeyUse::Kind> uses;  // Empty if no reading came as far as this key.
  std::set<std::string> keys, words;

  [[nodiscard]] bool has(KeyUse::Kind use) const { return uses.contains(use); }
};

// By dotted key, in which `any_item` stands for an item of a list or a name of the user's.
using KeySurvey = std::map<std::string, KeyFacts>;
constexpr const char* any_item = "*";

std::string dotted(const std::string& table, const std::string& key);

// Reads a sound deck. Then gives each key that its tables allow a number, a table and a list in
// turn, to learn what that key takes, and so on inwards.
void survey_keys(const Deck& deck, KeySurvey& survey);

}  // namespace spillway
