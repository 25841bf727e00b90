#include <algorithm>
#include <cmath>

#include "io/base/quantities.hpp"
#include "io/deck/deck_data.hpp"
#include "io/deck/key_uses.hpp"
#include "io/deck/piped_deck.hpp"

namespace spillway {
namespace {

using Use = KeyUse::Kind;

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

int line_of(const void* node) { return static_cast<int>(as_node(node).source().begin.line); }

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
}

}  // namespace

Setting::Setting(DeckData* deck, const void* node, std::string key, int line)
    : deck_(deck), node_(node), key_(std::move(key)), line_(line) {
  if (node != nullptr && !key_.empty()) line_ = line_of(node);
}

Setting Setting::operator[](std::string_view key) const {
  if (*this && !as_node(node_).is_table()) {
    throw error("must be a table, written [{}] or {{ ... }}", key_);
  }
  const toml::node* child = *this ? as_node(node_).as_table()->get(key) : nullptr;
  return {deck_, child, key_.empty() ? std::string(key) : key_ + "." + std::string(key), line_};
}

Setting Setting::root() const { return {deck_, static_cast<toml::node*>(&deck_->root), "", 0}; }

const Axes& Setting::axes() const { return deck_->axes; }

bool Setting::is_table() const {
  KeyListener::tell(key_, Use::maybe_table);
  return *this && as_node(node_).is_table();
}

bool Setting::is_list() const {
  KeyListener::tell(key_, Use::maybe_list);
  return *this && as_node(node_).is_array();
}

std::string Setting::place() const {
  if (line_ > 0) return fmt::format("{}:{}: {}", deck_->file.string(), line_, key_);
  return *this ? "--set " + key_ : fmt::format("{}: {}", deck_->file.string(), key_);
}

void Setting::require(std::string_view what) const {
  if (!*this) throw error("is missing; give {}", what);
}

void Setting::record(const std::string& value) const {
  deck_->values[key_] = {value, static_cast<bool>(*this)};
  deck_->used.insert(key_);
}

void Setting::ignore() const { deck_->used.insert(key_); }

const Setting& Setting::allow(const WordList& keys) const {
  KeyListener::tell(key_, Use::table, keys);
  if (!*this) return *this;
  if (!as_node(node_).is_table()) throw error("must be a table with the keys {}", one_of(keys));
  for (const auto& [key, node] : *as_node(node_).as_table()) {
    if (std::ranges::count(keys, key.str()) == 0) {
      throw(*this)[key.str()].error("unknown key; {}", suggest(key.str(), keys));
    }
  }
  return *this;
}

WordList Setting::keys() const {
  KeyListener::tell(key_, Use::named_items);
  WordList names;
  if (!*this) return names;
  if (!as_node(node_).is_table()) throw error("must be a table, written [{}.NAME]", key_);
  for (const auto& [key, node] : *as_node(node_).as_table()) names.emplace_back(key.str());
  return names;
}

std::vector<Setting> Setting::items() const {
  KeyListener::tell(key_, Use::list);
  std::vector<Setting> items;
  if (!*this) return items;
  if (as_node(node_).is_table()) throw error("must be a list; start each item with [[{}]]", key_);
  if (!as_node(node_).is_array()) throw error("must be a list in square brackets");
  for (const toml::node& item : *as_node(node_).as_array()) {
    items.push_back({deck_, &item, fmt::format("{}.{}", key_, items.size()), line_});
  }
  return items;
}

std::vector<Setting> Setting::items(std::size_t count, std::string_view shape) const {
  KeyListener::tell(key_, Use::list);
  require(shape);
  const toml::array* list = as_node(node_).as_array();
  if (list == nullptr || list->size() != count) throw error("must be {}", shape);
  return items();
}

std::array<Setting, 3> Setting::components(std::string_view shape) const {
  KeyListener::tell(key_, Use::list);
  const auto parts =
      *this ? items(3, shape) : std::vector{(*this)["0"], (*this)["1"], (*this)["2"]};
  return axes()(std::array{parts[0], parts[1], parts[2]});
}

Expression Setting::expression(std::optional<double> fallback, Timing timing) const {
  KeyListener::tell(key_, Use::scalar);
  if (!fallback) require("a number");
  Expression result(fallback.value_or(0));
  std::string text;
  if (*this) {
    const toml::node& node = as_node(node_);
    if (const auto* whole = node.as_integer()) {
      result = Expression(static_cast<double>(whole->get()));
    } else if (const auto* real = node.as_floating_point()) {
      result = Expression(real->get());
    } else if (const auto* formula = node.as_string()) {
      text = formula->get();
      try {
        result = Expression(text, deck_->parameters, timing, axes());
      } catch (const Error& problem) {
        throw error("bad expression \"{:.200}\": {}", text, problem.what());
      }
    } else {
      throw error("must be a number, or a formula in quotes");
    }
  }
  if (!key_.starts_with("parameters.")) {
    for (const auto& [name, value] : result.parameters_used()) deck_->used_parameters.insert(name);
  }
  if (result.is_constant()) {
    const double value = result({});
    if (!std::isfinite(value)) throw error("is {}; give a finite number", value);
    record(fmt::format("{}", value));
  } else {
    record_formula(text, result.parameters_used());
  }
  return result;
}

const Parameters& Setting::parameters() const { return deck_->parameters; }

void Setting::record_formula(std::string text, const Parameters& used) const {
  std::erase(text, ' ');
  for (const auto& [name, value] : used) {
    deck_->used_parameters.insert(name);
    text += fmt::format(", {} = {}", name, value);
  }
  record(text);
}

Expression Setting::of_time(std::optional<double> fallback) const {
  Expression formula = expression(fallback, Timing::timed);
  if (!formula.is_uniform()) throw error("must be one number, so it cannot use x, y or z");
  if (!std::isfinite(formula({}))) throw error("is {} at t = 0; it must be finite", formula({}));
  return formula;
}

double Setting::number(std::optional<double> fallback) const {
  Expression formula = expression(fallback);
  if (!formula.is_constant()) throw error("must be one number, so it cannot use x, y or z");
  return formula({});
}

double Setting::positive(std::optional<double> fallback) const {
  const double value = number(fallback);
  if (*this && value <= 0) throw error("is {}; it must be greater than 0", value);
  return value;
}

double Setting::non_negative(std::optional<double> fallback) const {
  const double value = number(fallback);
  if (value < 0) throw error("is {}; it must be 0 or more", value);
  return value;
}

Index Setting::integer(Index least, Index most, std::optional<Index> fallback) const {
  if (!*this && fallback) {
    record(std::to_string(*fallback));
    return *fallback;
  }
  const double value = number();
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most)) {
    throw error("is {}; it must be a whole number from {} to {}", value, least, format_count(most));
  }
  return static_cast<Index>(value);
}

Point Setting::vector(std::optional<Point> fallback) const {
  constexpr const char* shape = "three numbers, [x, y, z]";
  if (!fallback) require(shape);
  Point point = fallback.value_or(Point{});
  for (int axis = 0; const Setting& part : components(shape)) {
    point.at(axis) = part.number(point.at(axis));
    ++axis;
  }
  return point;
}

Point Setting::lengths() const {
  if (!is_list()) return {positive(), positive(), positive()};
  const auto [x, y, z] = components("one number or three, [x, y, z]");
  return {x.positive(), y.positive(), z.positive()};
}

bool Setting::flag(bool fallback) const {
  KeyListener::tell(key_, Use::flag);
  if (*this && !as_node(node_).is_boolean()) throw error("must be true or false, without quotes");
  const bool value = *this ? as_node(node_).value_or(fallback) : fallback;
  record(value ? "true" : "false");
  return value;
}

std::string Setting::text(const std::optional<std::string>& fallback) const {
  KeyListener::tell(key_, Use::scalar);
  if (!fallback) require("a value in quotes");
  std::string value = fallback.value_or("");
  if (*this) {
    const toml::node& node = as_node(node_);
    if (const auto* string = node.as_string()) {
      value = string->get();
    } else if (const auto* whole = node.as_integer()) {
      value = std::to_string(whole->get());
    } else if (const auto* real = node.as_floating_point()) {
      value = fmt::format("{}", real->get());
    } else if (const auto* time = node.as_time()) {
      value = fmt::format("{}:{}:{}", time->get().hour, time->get().minute, time->get().second);
    } else {
      throw error("must be text in quotes");
    }
    if (value.empty()) throw error("is empty; give a value or remove the key");
  }
  record(value);
  return value;
}

std::string Setting::label() const {
  std::string name = text();
  if (has_control_character(name)) {
    throw error("holds a line break or another control character; remove it");
  }
  return name;
}

int Setting::choice(const WordList& words, std::optional<int> fallback) const {
  KeyListener::tell(key_, Use::choice, words);
  if (!fallback) require(one_of(words));
  const std::string given = *this ? text() : words.at(fallback.value_or(0));
  auto found = std::ranges::find(words, given);
  if (found == words.end()) found = std::ranges::find(words, lower_case(given));
  if (found == words.end()) throw error("'{}' is not known; {}", given, suggest(given, words));
  record(*found);
  return static_cast<int>(found - words.begin());
}

Index Setting::bytes() const {
  const auto value = parse_bytes(text());
  if (!value || *value == 0) throw error("'{}' is not a size; write one such as \"8 GiB\"", text());
  return *value;
}

double Setting::duration() const {
  const auto value = parse_duration(text());
  if (!value || *value == 0) {
    throw error("'{}' is not a duration; write [d-]hh:mm:ss, such as \"12:00:00\"", text());
  }
  return *value;
}

std::filesystem::path Setting::input_path() const {
  const std::filesystem::path base = line_ > 0 ? deck_->file.parent_path() : "";
  std::filesystem::path path = base / text();
  if (has_control_character(text())) {
    throw error("holds a control character, as \\n and \\t are in TOML; part folders with /");
  }
  // What matters is the file's content, which may move between one run and the next.
  deck_->values.erase(key_);
  deck_->inputs.emplace(key_, *this);
  return path;
}

void Setting::record_content(const std::string& checksum) const {
  // It counts as a default, so a run that stored no checksum can still be resumed.
  deck_->values[key_ + ".content"] = {checksum, false};
}

std::filesystem::path Setting::input_file() const {
  std::filesystem::path file = input_path();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    const bool has_folder = line_ > 0 && deck_->file != piped_deck;
    throw error("there is no file '{}'; the path is taken from {}", file.string(),
                has_folder ? "the deck's folder" : "the working directory");
  }
  return file;
}

}  // namespace spillway
