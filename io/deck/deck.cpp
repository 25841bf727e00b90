#include <algorithm>
#include <sstream>

#include "io/base/text_file.hpp"
#include "io/deck/deck_data.hpp"

namespace spillway {
namespace {

std::string_view syntax_advice(std::string_view problem) {
  const auto mentions = [&](const char* word) { return problem.find(word) != std::string::npos; };
  if (mentions("escape sequence")) return "Part the folders of a path with /";
  if (mentions("\\u00A0")) return "That is a no-break space; type a plain one";
  return "A deck is TOML: words, formulas and paths go in quotes, and decimals follow a point";
}

void find_unused(const Setting& setting, const toml::node& node, const DeckData& deck) {
  if (deck.used.contains(setting.key())) return;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, child] : *table) find_unused(setting[key.str()], child, deck);
  } else if (const toml::array* list = node.as_array()) {
    std::size_t i = 0;
    for (const Setting& item : setting.items()) find_unused(item, *list->get(i++), deck);
  } else {
    throw setting.error("this has no effect with the rest of the deck; remove it");
  }
}

// A deck may define more parameters than it uses, but setting one of those is a mistake.
void refuse_idle_parameters(const Setting& table, const DeckData& deck) {
  std::set<std::string> seen = deck.used_parameters;
  WordList used(seen.begin(), seen.end());
  for (std::size_t i = 0; i < used.size(); ++i) {
    const std::string formula = deck.root["parameters"][used[i]].value_or(std::string());
    for (const std::string& name : Expression::names_in(formula)) {
      if (seen.insert(name).second) used.push_back(name);
    }
  }
  for (const auto& [name, value] : deck.parameters) {
    if (!table[name].is_override() || seen.contains(name)) continue;
    throw table[name].error("this has no effect, since no key in use depends on it; {}",
                            suggest(name, used));
  }
}

}  // namespace

Deck Deck::load(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse(as_utf8(read_text(file, max_bytes)), file, overrides);
}

Deck Deck::parse(std::string_view text, const std::filesystem::path& file,
                 const std::vector<std::string>& overrides) {
  if (const auto deep = find_deep_nesting(text)) {
    throw bad_input("{}:{}: {}", file.string(), deep->line, deep->limit);
  }
  Deck deck;
  deck.data_ = std::make_shared<DeckData>(DeckData{file, std::string(text), overrides});
  try {
    deck.data_->root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw bad_input("{}:{}:{}: {}. {}", file.string(), error.source().begin.line,
                    error.source().begin.column, error.description(),
                    syntax_advice(error.description()));
  }
  for (const std::string& assignment : overrides) apply_override(deck.data_->root, assignment);
  deck.read_parameters();
  return deck;
}

Deck Deck::with(const WordList& assignments) const {
  std::vector<std::string> overrides = data_->overrides;
  overrides.insert(overrides.end(), assignments.begin(), assignments.end());
  Deck deck = parse(data_->source, data_->file, overrides);
  deck.resume_from(data_->started_with);
  return deck;
}

void Deck::set_axes(Axes axes) const { data_->axes = axes; }

void Deck::resume_from(std::optional<DeckValues> saved) const {
  data_->started_with = std::move(saved);
}

const std::optional<DeckValues>& Deck::started_with() const { return data_->started_with; }

// Parameters may use each other, in any order.
void Deck::read_parameters() {
  const Setting table = root()["parameters"];
  if (!table) return;
  if (!table.is_table()) throw table.error("must be a table, written [parameters]");
  const toml::table& nodes = *data_->root["parameters"].as_table();
  std::set<std::string> open;
  const auto resolve = [&](const auto& self, const std::string& name) -> void {
    constexpr std::size_t max_chain = 200;
    if (data_->parameters.contains(name)) return;
    if (!Expression::can_name_parameter(name)) {
      throw table[name].error(
          "choose another name: letters, digits and _, and not x, y, z, t, pi "
          "or a function");
    }
    if (!open.insert(name).second) throw table[name].error("it is defined in terms of itself");
    if (open.size() > max_chain) {
      throw table[name].error("parameters may refer to each other at most {} deep", max_chain);
    }
    for (const std::string& used : Expression::names_in(nodes[name].value_or(std::string()))) {
      if (nodes.contains(used)) self(self, used);
    }
    data_->parameters[name] = table[name].number();
    open.erase(name);
  };
  for (const auto& [name, node] : nodes) resolve(resolve, std::string(name.str()));
}

Setting Deck::root() const { return {data_.get(), static_cast<toml::node*>(&data_->root), "", 0}; }

void Deck::refuse_unused() const {
  find_unused(root(), data_->root, *data_);
  refuse_idle_parameters(root()["parameters"], *data_);
}

std::string Deck::text() const {
  std::ostringstream text;
  text << toml::toml_formatter(data_->root, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

const std::map<std::string, Setting>& Deck::inputs() const { return data_->inputs; }

const DeckValues& Deck::values() const { return data_->values; }

const WordList& Deck::warnings() const { return data_->warnings; }

void Setting::add_warning(const std::string& text) const {
  const std::string warning = fmt::format("{}: {}", place(), text);
  if (std::ranges::count(deck_->warnings, warning) == 0) deck_->warnings.push_back(warning);
}

}  // namespace spillway
