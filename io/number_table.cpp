#include "io/number_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/error.hpp"
#include "io/input_stream.hpp"

namespace spillway {
namespace {

std::string_view without_blanks(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

WordList split_fields(std::string_view line) {
  // Where semicolons part the fields, a comma is a decimal point.
  const auto has = [&](char c) { return line.find(c) != std::string_view::npos; };
  const char separator = has(';') ? ';' : has(',') ? ',' : has('\t') ? '\t' : ' ';
  WordList fields(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += c == ',' && separator == ';' ? '.' : c;
    }
  }
  for (std::string& field : fields) field = std::string(without_blanks(field));
  if (separator == ' ' || separator == '\t') std::erase(fields, "");
  return fields;
}

std::optional<double> whole_number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc{} || end != field.data() + field.size()) return {};
  return value;
}

}  // namespace

NumberTable::NumberTable(std::filesystem::path file) : file_(std::move(file)) {
  const std::string text = read_text(file_, max_bytes);
  int number = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    const std::string_view line = without_blanks(std::string_view(text).substr(at, end - at));
    at = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++number;
    if (line.find_first_not_of(",;") == std::string_view::npos || line.starts_with('#')) continue;
    WordList fields = split_fields(line);
    const auto is_number = [](const std::string& field) { return whole_number(field).has_value(); };
    if (rows_.empty() && !has_names() && std::ranges::none_of(fields, is_number)) {
      names_ = std::move(fields);
      continue;
    }
    rows_.push_back({number, std::move(fields)});
    const std::size_t wanted = has_names() ? names_.size() : columns();
    if (const std::size_t count = rows_.back().fields.size(); count != wanted) {
      throw bad_input("{}: has {} fields, but the first row has {}; give each row the same",
                      place(rows() - 1), count, wanted);
    }
  }
  if (rows_.empty()) throw bad_input("{}: has no rows of numbers; add some", file_.string());
}

std::optional<std::size_t> NumberTable::column(std::string_view name) const {
  for (const char* ends : {"", " ([_"}) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (lower_case(names_[i].substr(0, names_[i].find_first_of(ends))) == name) return i;
    }
  }
  return {};
}

double NumberTable::number(std::size_t row, std::size_t column) const {
  const std::string& field = rows_.at(row).fields.at(column);
  const auto value = whole_number(field);
  if (value && std::isfinite(*value)) return *value;
  throw bad_input("{}: column {} holds '{:.40}'; give a finite number", place(row), column + 1,
                  field);
}

std::string NumberTable::place(std::size_t row) const {
  return fmt::format("{}:{}", file_.string(), rows_.at(row).line);
}

}  // namespace spillway
