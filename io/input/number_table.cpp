#include "io/input/number_table.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "io/base/error.hpp"
#include "io/base/text_file.hpp"

namespace spillway {
namespace {

// The header, and the separator, are looked for in this many lines.
constexpr Index opening_lines = 200;
constexpr char no_separator = '\n';

bool is_number(std::string_view field) { return read_number(field).has_value(); }
bool is_value(std::string_view field) { return is_number(field) || stands_for_number(field); }

// A run of spaces and tabs counts as one space.
Fields split_row(std::string_view line, char separator) {
  if (separator != ' ') return split_csv(line, separator);
  std::string spaced(without_blanks(line));
  std::ranges::replace(spaced, '\t', ' ');
  const auto repeats =
      std::ranges::unique(spaced, [](char a, char b) { return a == ' ' && b == ' '; });
  return split_csv({spaced.begin(), repeats.begin()}, ' ');
}

// The first line of `text`, and the next ones if a quoted cell goes on into them.
std::string_view first_row(std::string_view text) {
  const auto parts_cells = [&](std::size_t at) {
    return at >= text.size() || std::string_view(",;\t\n").find(text[at]) != std::string::npos;
  };
  std::string_view row = text.substr(0, text.find('\n'));
  for (std::size_t open = row.find('"'); open < row.size() && !row.starts_with('#');) {
    std::size_t close = text.find('"', open + 1);
    while (close < text.size() && text.substr(close).starts_with("\"\""))
      close = text.find('"', close + 2);
    if (close == std::string::npos || !parts_cells(open - 1) || !parts_cells(close + 1)) break;
    if (close > row.size()) row = text.substr(0, text.find('\n', close));
    open = row.find('"', close + 1);
  }
  return row;
}

// The count of fields up to the last that holds anything.
std::size_t used_width(const Fields& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

std::string without_unit(std::string_view name) {
  return lower_case(name.substr(0, name.find_first_of(" ([_/")));
}

}  // namespace

NumberTable::NumberTable(std::filesystem::path file, WordList known_names, Index max_rows)
    : file_(std::move(file)),
      known_names_(std::move(known_names)),
      text_(read_text(file_, max_bytes)) {
  find_lines(max_rows + opening_lines);
  require_at_most(max_rows, opening_lines);
  separator_ = rows_.empty() || has_one_column() ? no_separator : likeliest_separator();
  if (!rows_.empty() && !take_known_header()) take_other_header();
  if (rows_.empty()) throw bad_input("{}: has no rows of numbers; add some", file_.string());
  require_at_most(max_rows, 0);
  if (!has_names()) take_commented_header();
  check_rows();
}

void NumberTable::require_at_most(Index max_rows, Index titles) const {
  if (std::ssize(rows_) <= max_rows + titles) return;
  throw bad_input("{}: has more than the limit of {} rows; check that it is the right file",
                  file_.string(), format_count(max_rows));
}

void NumberTable::find_lines(Index max_lines) {
  std::string_view left = text_;
  for (int number = 1; !left.empty() && std::ssize(rows_) <= max_lines; ++number) {
    const std::string_view line = first_row(left), bare = without_blanks(line);
    left.remove_prefix(std::min(line.size() + 1, left.size()));
    if (std::ssize(line) > max_line_bytes) {
      throw bad_input("{}:{}: is longer than the limit of {} KiB; put each row on its own line",
                      file_.string(), number, max_line_bytes / KiB);
    }
    if (bare.starts_with('#') && !stands_for_number(bare.substr(0, bare.find_first_of(",;\t ")))) {
      if (rows_.empty()) opening_comment_ = bare.substr(1);
    } else if (bare.find_first_not_of(",;\t \"\x1a") != std::string_view::npos || bare == "\"\"") {
      rows_.push_back({number, line});
    }
    number += static_cast<int>(std::ranges::count(line, '\n'));
  }
}

// A line such as 0,25 is one number if another line, or the header, shows that there is one column.
bool NumberTable::has_one_column() const {
  const auto is_one_number = [](const Line& line) { return is_number(without_blanks(line.text)); };
  const auto has_comma = [](const Line& line) {
    return line.text.find(',') != std::string_view::npos;
  };
  const auto first = std::ranges::find_if(rows_, is_one_number);
  if (first == rows_.end() || !std::all_of(first, rows_.end(), is_one_number)) return false;
  if (first != rows_.begin() && has_comma(first[-1])) return false;
  return !std::all_of(first, rows_.end(), has_comma) ||
         (first != rows_.begin() && known_names_in(split_row(first[-1].text, no_separator)) > 0);
}

// The one that yields the most numbers. But spaces also split a name such as "Station 1", so tabs
// come before them if they make a header that fits the rows.
char NumberTable::likeliest_separator() const {
  const char most = std::ranges::max(std::string_view(";\t, "), {}, [&](char separator) {
    Index numbers = 0;
    for (const Line& line : rows_ | std::views::take(opening_lines)) {
      numbers += std::ranges::count_if(split_row(line.text, separator), is_number);
    }
    return numbers;
  });
  const std::size_t width = used_width(split_row(rows_.back().text, '\t'));
  const auto is_tabbed_header = [&](const Line& line) {
    const Fields names = split_row(line.text, '\t');
    return used_width(names) == width && known_names_in(names) > 1;
  };
  const bool has_tabs =
      std::ranges::any_of(rows_ | std::views::take(opening_lines), is_tabbed_header);
  return most == ' ' && has_tabs ? '\t' : most;
}

Index NumberTable::known_names_in(const Fields& fields) const {
  return std::ranges::count_if(fields, [&](std::string_view field) {
    return std::ranges::count(known_names_, without_unit(field)) > 0;
  });
}

// Of the lines above the first row, the header is the one with the most known names. Those above it
// are titles, and may hold a number or two.
bool NumberTable::take_known_header() {
  const Fields last = fields_of(rows_.back().text);
  const Index row_numbers = std::max<Index>(std::ranges::count_if(last, is_number), 1);
  Index most = 0, lines = 0;
  for (Index i = 0; i < std::min(std::ssize(rows_), opening_lines); ++i) {
    Fields fields = fields_of(rows_[i].text);
    const Index numbers = std::ranges::count_if(fields, is_number);
    const bool is_row =
        numbers >= row_numbers && (has_names() || used_width(fields) == used_width(last));
    if (is_row || numbers + std::ranges::count(fields, "") == std::ssize(fields)) break;
    if (const Index known = known_names_in(fields); numbers == 0 && known > 0 && known >= most) {
      most = known, lines = i + 1, names_ = std::move(fields);
    }
  }
  rows_.erase(rows_.begin(), rows_.begin() + lines);
  return has_names();
}

// Titles have no numbers, or start with a word and differ in width from the rows. The last is a
// header if it is as wide as they are.
void NumberTable::take_other_header() {
  const std::size_t width = used_width(fields_of(rows_.back().text));
  auto line = rows_.begin();
  for (; line != rows_.end(); ++line) {
    const Fields fields = fields_of(line->text);
    const bool fits = used_width(fields) == width;
    if (std::ranges::any_of(fields, is_value) && (fits || is_value(fields[0]))) break;
    names_ = fits ? fields : Fields{};
  }
  rows_.erase(rows_.begin(), line);
}

// numpy.savetxt writes its header as a comment.
void NumberTable::take_commented_header() {
  Fields fields = fields_of(opening_comment_);
  const bool fits = used_width(fields) == used_width(fields_of(rows_.front().text));
  if (fits && known_names_in(fields) > 1) names_ = std::move(fields);
}

void NumberTable::check_rows() {
  const auto first_fields = [&] { return has_names() ? names_ : fields_of(rows_.front().text); };
  const std::size_t first_count = first_fields().size();
  is_aligned_ = separator_ == '\t' && std::ranges::any_of(rows_, [&](const Line& line) {
                  return fields_of(line.text).size() != first_count;
                });
  if (is_aligned_) std::erase(names_, "");

  const std::size_t width = used_width(first_fields());
  std::vector<bool> is_used(width);
  for (std::size_t row = 0; row < rows(); ++row) {
    const Fields fields = fields_of(rows_[row].text);
    if (fields.size() < width || used_width(fields) > width) {
      throw bad_input("{}: has {} fields, but the first row has {}; give each row the same",
                      place(row), used_width(fields), width);
    }
    for (std::size_t i = 0; i < width; ++i) {
      is_used[i] = is_used[i] || !fields[i].empty();
      if (const auto number = read_number(fields[i]); number && !number->could_group) {
        has_decimal_point_ = has_decimal_point_ || number->mark == '.';
        has_decimal_comma_ = has_decimal_comma_ || number->mark == ',';
      } else if (number && number->mark == '.' && width > 1 && separator_ == ';' && !doubt_) {
        doubt_ = fmt::format(
            "{}: '{}' is read as {}, but between semicolons a point often parts thousands; if it "
            "does here, save the table without it",
            place(row), fields[i], number->value);
      }
    }
    if (width > 0 && lower_case(fields[0]) == "total") {
      throw bad_input("{}: is a row of totals; remove it", place(row));
    }
  }
  for (std::size_t i = 0; i < width; ++i) {
    if (is_used[i]) columns_.push_back(i);
  }
  if (has_decimal_point_) doubt_.reset();
  names_.resize(std::min(names_.size(), width));
}

Fields NumberTable::fields_of(std::string_view line) const {
  Fields fields = split_row(line, separator_);
  if (is_aligned_) std::erase(fields, "");
  return fields;
}

std::optional<std::size_t> NumberTable::column(std::string_view name) const {
  for (const auto spelling : {lower_case, without_unit}) {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (spelling(names_[i]) == name) found.push_back(i);
    }
    if (found.size() == 1) return found.front();
    if (found.empty()) continue;
    throw bad_input("{}: both '{:.40}' and '{:.40}' could be the column {}; rename one",
                    file_.string(), names_[found[0]], names_[found[1]], name);
  }
  return {};
}

double NumberTable::number(std::size_t row, std::size_t column) const {
  const std::string field = fields_of(rows_.at(row).text).at(column);
  const auto number = read_number(field);
  if (!number || !std::isfinite(number->value)) {
    throw bad_input(
        "{}: column {} holds '{:.40}'; give a finite number, with no unit and no mark "
        "between thousands",
        place(row), column + 1, field);
  }
  // Spreadsheets part fields with semicolons where decimals follow a comma.
  const bool has_semicolons = separator_ == ';' && rows_[row].text.find(';') != std::string::npos;
  const bool is_decimal = number->mark == '.'
                              ? !has_decimal_comma_
                              : !has_decimal_point_ && (has_decimal_comma_ || has_semicolons);
  if (!number->could_group || is_decimal) return number->value;
  throw bad_input(
      "{}: column {} holds '{}', which could be {} or {:.0f}; write all decimals with a point, and "
      "no mark between thousands",
      place(row), column + 1, field, number->value, number->value * 1000);
}

std::string NumberTable::place(std::size_t row) const {
  return fmt::format("{}:{}", file_.string(), rows_.at(row).number);
}

}  // namespace spillway
