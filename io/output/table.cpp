#include "io/output/table.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"
#include "io/base/text_fields.hpp"

namespace spillway {
namespace {

// A table that may not exist yet, line by line.
class OldTable {
 public:
  explicit OldTable(const std::filesystem::path& file) : path_(file), stream_(file) {
    if (!stream_ && errno != ENOENT) throw unreadable();
  }

  bool read_line(std::string& line) {
    if (!std::getline(stream_, line) && stream_.bad()) throw unreadable();
    if (line.ends_with('\r')) line.pop_back();
    return !stream_.fail();
  }

  [[nodiscard]] bool line_had_no_end() const { return stream_.eof(); }
  bool is_at_end() { return stream_.peek() == std::ifstream::traits_type::eof(); }

 private:
  [[nodiscard]] Error unreadable() const {
    return failure("{}: cannot be read: {}", path_.string(), std::strerror(errno));
  }

  std::filesystem::path path_;
  std::ifstream stream_;
};

WordList read_table_header(const std::filesystem::path& file) {
  std::string line;
  if (!OldTable(file).read_line(line)) return {"step", "time"};
  // A spreadsheet may have saved it with a byte order mark.
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  if (line.starts_with("step,time")) {
    WordList header = split_csv(line, ',', Blanks::kept);
    std::ranges::transform(header, header.begin(), csv_field);
    return header;
  }
  throw bad_input(
      "{}: does not start with step,time, so rows cannot be added to it; move it away and run "
      "again with --resume",
      file.string());
}

std::optional<Index> step_of_row(const std::string& row) {
  Index step = 0;
  const auto [end, problem] = std::from_chars(row.data(), row.data() + row.size(), step);
  return problem == std::errc{} && *end == ',' ? std::optional(step) : std::nullopt;
}

std::string with_blanks_filled(const std::string& row, const std::string& old_row) {
  WordList fields = split_csv(row, ',');
  const WordList old_fields = split_csv(old_row, ',');
  for (std::size_t i = 0; i < std::min(fields.size(), old_fields.size()); ++i) {
    if (fields[i].empty()) fields[i] = old_fields[i];
  }
  return fmt::to_string(fmt::join(fields, ","));
}

}  // namespace

std::string csv_field(std::string_view text) {
  std::string field(text);
  if (field.find_first_of("=+-@") == 0) field.insert(0, "'");
  if (field.find_first_of(",\"\r\n") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Table::Table(std::filesystem::path file, const WordList& columns, Index first_step, bool drop_first)
    : path_(std::move(file)), header_(read_table_header(path_)), columns_in_file_(header_.size()) {
  value_in_column_.resize(header_.size() - 2);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string name = csv_field(columns[i]);
    const std::size_t column =
        std::find(header_.begin() + 2, header_.end(), name) - header_.begin();
    if (column == header_.size()) {
      header_.push_back(name);
      value_in_column_.emplace_back();
    }
    value_in_column_[column - 2] = i;
  }
  rewrite(first_step, drop_first ? std::optional(first_step) : std::nullopt);
}

// The old file keeps its name until the new one is whole, so a crash loses no row.
void Table::rewrite(Index whole_before, std::optional<Index> dropped) {
  write_file(path_, [&](const File& out) {
    std::string text = fmt::format("{}\n", fmt::join(header_, ",")), row;
    auto next = inserted_.begin();
    OldTable old(path_);
    old.read_line(row);
    while (old.read_line(row)) {
      const std::optional<Index> step = step_of_row(row);
      // A crash leaves a line without its end, or zeros in place of its text.
      const bool is_cut = old.line_had_no_end() && step.value_or(whole_before) >= whole_before;
      if (is_cut || row.empty() || row.find('\0') != std::string::npos) continue;
      if (step) {
        if (step == dropped && old.is_at_end()) continue;
        row.append(header_.size() - columns_in_file_, ',');
        for (; next != inserted_.end() && next->first < *step; ++next) text += next->second + '\n';
        if (next != inserted_.end() && next->first == *step) {
          row = with_blanks_filled(next++->second, row);
        }
        last_step_ = std::max(last_step_, *step);
      }
      text += row + '\n';
      if (std::ssize(text) > MiB) out.write(std::exchange(text, {}));
    }
    for (; next != inserted_.end(); ++next) text += next->second + '\n';
    out.write(text);
  });
  columns_in_file_ = header_.size();
  inserted_.clear();
  file_.emplace(path_, O_WRONLY);
}

void Table::add_row(Index step, double time, std::span<const double> values) {
  std::string& text = step <= last_step_ ? (inserted_[step] = "") : appended_;
  auto out = fmt::format_to(std::back_inserter(text), "{},{}", step, time);
  for (const auto& value : value_in_column_) {
    *out++ = ',';
    if (value && !std::isnan(values[*value])) fmt::format_to(out, "{}", values[*value]);
  }
  if (step > last_step_) text += '\n';
  last_added_ = step;
}

void Table::flush() {
  // Each insertion copies the file, so rows are gathered until they take about 100 MB.
  const bool holds_many = inserted_.size() * header_.size() > 4'000'000;
  if (!inserted_.empty() && (holds_many || !appended_.empty())) rewrite(0, {});
  if (appended_.empty()) return;
  file_.value().replace_end("", std::exchange(appended_, {}));
  last_step_ = last_added_;
}

void Table::sync() {
  if (!inserted_.empty()) rewrite(0, {});
  flush();
  file_.value().sync();
}

}  // namespace spillway
