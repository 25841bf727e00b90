// `spillway schema`: the keys that the solvers' readers take, as a JSON Schema (draft 7).
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "sim/app/commands.hpp"
#include "sim/app/examples.hpp"
#include "sim/app/schema/key_survey.hpp"
#include "sim/app/schema/manual_keys.hpp"

namespace spillway {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : name_(std::filesystem::temp_directory_path() / "spillway-XXXXXX") {
    if (::mkdtemp(name_.data()) == nullptr) {
      throw failure("{}: cannot be made; set TMPDIR to a folder that can be written", name_);
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(name_, ignored);
  }

  [[nodiscard]] std::filesystem::path path() const { return name_; }

 private:
  std::string name_;
};

KeySurvey survey_examples() {
  const TemporaryFolder folder;
  KeySurvey survey;
  for (const std::string& name : example_names()) {
    survey_keys(Deck::load(folder.path() / copy_example(name, folder.path()).front(), {}), survey);
  }
  return survey;
}

WordList types_of(const KeyFacts& facts) {
  using enum KeyUse::Kind;
  const bool has_forms = facts.has(maybe_table) || facts.has(maybe_list);
  WordList types;
  if (facts.has(table) || facts.has(named_items) || facts.has(maybe_table)) types = {"object"};
  if (facts.has(list) || facts.has(maybe_list)) types.emplace_back("array");
  if (facts.has(flag)) types.emplace_back("boolean");
  if (facts.has(scalar) || facts.has(choice) || has_forms) {
    types.insert(types.end(), {"number", "string"});
  }
  return types;
}

class SchemaWriter {
 public:
  // A value whose form depends on another key is not `is_known`. It gets suggestions, but no rules.
  Json schema_of(const std::string& key, bool is_known) {
    const KeyFacts facts = survey_[key];
    Json schema = Json::object();
    if (const WordList types = types_of(facts); is_known && !types.empty()) schema["type"] = types;
    if (!facts.words.empty()) {
      // Only the program checks words with capitals, and lists of the user's own names.
      const bool is_closed = is_known && !key.ends_with(any_item);
      schema["anyOf"] = {{{"enum", facts.words}}, {{"pattern", is_closed ? "[A-Z]" : ""}}};
    }
    if (const std::string item = dotted(key, any_item); survey_.contains(item)) {
      const bool is_named = facts.has(KeyUse::Kind::named_items);
      schema[is_named ? "additionalProperties" : "items"] = schema_of(item, is_known);
    }
    for (const std::string& name : facts.keys) {
      const bool follows_type = name == "value" && facts.keys.contains("type");
      Json& property = schema["properties"][name];
      property = schema_of(dotted(key, name), is_known && !follows_type);
      if (const std::string text = description(key, name); !text.empty()) {
        property["description"] = text;
      }
    }
    if (is_known && !facts.keys.empty()) schema["additionalProperties"] = false;
    return schema;
  }

 private:
  std::string description(std::string table, const std::string& name) {
    const bool is_field_file = survey_[table].keys.contains("dataset");
    if (table.ends_with(any_item)) table.resize(table.size() - 2);
    return table.empty() ? "" : descriptions_[is_field_file ? name : dotted(table, name)];
  }

  KeySurvey survey_ = survey_examples();
  std::map<std::string, std::string> descriptions_ = key_descriptions();
};

}  // namespace

void schema_command(const MpiCommunicator& comm) {
  Console console(comm);
  comm.on_root([&] {
    Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                   {"title", "A deck of spillway"}};
    schema.update(SchemaWriter().schema_of("", true));
    console.say(schema.dump(1));
  });
}

}  // namespace spillway
