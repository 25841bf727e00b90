#include <algorithm>
#include <charconv>

#include "io/deck/deck_data.hpp"

namespace spillway {
namespace {

// A table whose key "value" holds `text` as a TOML value if it is one, else as a string. Times and
// dates stay strings, so that 01:00:00 and 24:00:00 mean the same kind of thing.
toml::table parse_value(const std::string& text) {
  if (const auto deep = find_deep_nesting(text)) throw bad_input("{}", deep->limit);
  try {
    const toml::table parsed = toml::parse("value = " + text);
    const auto value = parsed["value"];
    if (parsed.size() == 1 && !value.is_time() && !value.is_date() && !value.is_date_time()) {
      return toml::table{{"value", *value.node()}};  // Copying drops the source lines.
    }
  } catch (const toml::parse_error&) {
    return toml::table{{"value", text}};
  }
  return toml::table{{"value", text}};
}

// The item called `name`, or else the item at that index.
std::size_t find_item(const toml::array& list, const std::string& name) {
  WordList names;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto own = toml::node_view(list.get(i))["name"].value<std::string>();
    if (own == name) return i;
    names.push_back(own.value_or(std::to_string(i)));
  }
  std::size_t index = 0;
  const char* end = name.data() + name.size();
  const auto parsed = std::from_chars(name.data(), end, index);
  if (parsed.ec == std::errc{} && parsed.ptr == end && index < list.size()) return index;
  throw bad_input("the list has no item '{}'; {}", name, suggest(name, names));
}

void assign(toml::node& root, std::string_view key, const toml::node& value) {
  for (toml::node* node = &root;;) {
    const std::size_t dot = key.find('.');
    const bool last = dot == std::string_view::npos;
    const std::string name(key.substr(0, dot));
    if (name.empty()) throw bad_input("write KEY=VALUE, such as memory.mode=streamed");
    if (toml::table* table = node->as_table()) {
      if (last) {
        table->erase(name);
        table->insert(name, value);
        return;
      }
      node = &table->insert(name, toml::table{}).first->second;
    } else if (toml::array* list = node->as_array()) {
      const auto index = static_cast<std::ptrdiff_t>(find_item(*list, name));
      if (last) {
        list->replace(list->cbegin() + index, value);
        return;
      }
      node = list->get(index);
    } else {
      throw bad_input("what stands before '{}' is a single value; set it whole", name);
    }
    key.remove_prefix(dot + 1);
  }
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

void apply_override(toml::table& root, const std::string& assignment) {
  constexpr std::ptrdiff_t max_key_depth = 8;
  try {
    const std::size_t equals = assignment.find('=');
    const std::string key = trimmed(assignment.substr(0, equals));
    if (equals == std::string::npos || std::ranges::count(key, '.') >= max_key_depth) {
      throw bad_input("write KEY=VALUE, such as memory.mode=streamed");
    }
    assign(root, key, *parse_value(trimmed(assignment.substr(equals + 1))).get("value"));
  } catch (const Error& error) {
    throw bad_input("--set {:.200}: {}", assignment, error.what());
  }
}

}  // namespace spillway
