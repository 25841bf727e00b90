#include "sim/app/schema/key_survey.hpp"

#include <sstream>

#include "sim/setup/registry.hpp"

namespace spillway {
namespace {

using Kind = KeyUse::Kind;

// Ends a reading that has shown what it was started for.
struct Answered {};

WordList parts_of(const std::string& key) {
  WordList parts;
  std::istringstream stream(key);
  for (std::string part; std::getline(stream, part, '.');) parts.push_back(part);
  return parts;
}

Setting setting_of(const std::string& key, const Deck& deck) {
  Setting setting = deck.root();
  for (const std::string& part : parts_of(key)) {
    setting = setting.is_list() ? setting.items().at(std::stoul(part)) : setting[part];
  }
  return setting;
}

std::string pattern_of(const std::string& key, KeySurvey& survey) {
  std::string pattern;
  for (const std::string& part : parts_of(key)) {
    const bool is_item = std::isdigit(part.front()) != 0 || survey[pattern].has(Kind::named_items);
    pattern = dotted(pattern, is_item ? any_item : part);
  }
  return pattern;
}

class Surveyor {
 public:
  explicit Surveyor(Deck deck) : deck_(std::move(deck)) {
    read({}, {});
    look_into("", {});
  }

  // By the keys as they stand in this deck. A table comes before its keys.
  [[nodiscard]] const std::map<std::string, KeyFacts>& heard() const { return heard_; }

 private:
  // Reads the deck with these changes, until it is refused or has put `asked` to a use.
  void read(const WordList& changes, const std::optional<std::string>& asked) {
    const KeyListener listener([&](const KeyUse& use) {
      KeyFacts& facts = heard_[use.key];
      facts.uses.insert(use.kind);
      (use.kind == Kind::table ? facts.keys : facts.words)
          .insert(use.words.begin(), use.words.end());
      const bool is_question = use.kind == Kind::maybe_table || use.kind == Kind::maybe_list;
      if (use.key == asked && !is_question) throw Answered();
    });
    try {
      read_case(deck_.with(changes));
    } catch (const Answered&) {
      return;
    } catch (const Error&) {
      if (!asked) throw;
    }
  }

  // `key` is a table or a list once `changes` are made.
  void look_into(const std::string& key, const WordList& changes) {
    const Deck deck = deck_.with(changes);
    const Setting setting = setting_of(key, deck);
    if (setting.is_list()) return try_values(dotted(key, "0"), changes);
    const KeyFacts facts = heard_[key];
    for (const std::string& name : facts.keys) try_values(dotted(key, name), changes);
    if (!facts.has(Kind::named_items)) return;
    for (const std::string& name : setting.keys()) try_values(dotted(key, name), changes);
  }

  void try_values(const std::string& key, const WordList& changes) {
    const Deck deck = deck_.with(changes);
    const Setting given = setting_of(key, deck);
    const auto read_with = [&](const char* value) {
      WordList all = changes;
      all.push_back(fmt::format("{}={}", key, value));
      read(all, key);
      return all;
    };
    const KeyFacts& facts = heard_[key];
    if (facts.uses.empty() || facts.has(Kind::maybe_table) || facts.has(Kind::maybe_list)) {
      read_with("1");
    }
    if (given.is_table() || (given.is_list() && !given.items().empty())) look_into(key, changes);
    if (!given.is_table() && (facts.has(Kind::table) || facts.has(Kind::maybe_table))) {
      look_into(key, read_with("{}"));
    }
    if (!given.is_list() && (facts.has(Kind::list) || facts.has(Kind::maybe_list))) {
      look_into(key, read_with("[1, 1, 1]"));
    }
  }

  Deck deck_;
  std::map<std::string, KeyFacts> heard_;
};

}  // namespace

std::string dotted(const std::string& table, const std::string& key) {
  return table.empty() ? key : table + "." + key;
}

void survey_keys(const Deck& deck, KeySurvey& survey) {
  const Surveyor surveyor(deck);
  for (const auto& [key, own] : surveyor.heard()) {
    KeyFacts& facts = survey[pattern_of(key, survey)];
    facts.uses.insert(own.uses.begin(), own.uses.end());
    facts.keys.insert(own.keys.begin(), own.keys.end());
    facts.words.insert(own.words.begin(), own.words.end());
  }
}

}  // namespace spillway
