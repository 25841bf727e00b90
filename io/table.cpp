#include "io/table.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <fstream>

namespace spillway {
namespace {

// The fields of a line, with their quotes still on.
WordList split_fields(const std::string& line) {
  WordList fields(1);
  bool quoted = false;
  for (const char c : line) {
    quoted = quoted != (c == '"');
    if (c == ',' && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

// A line that a crash cut short has no newline, and does not count.
bool read_whole_line(std::istream& stream, std::string& line) {
  if (!std::getline(stream, line) || stream.eof()) return false;
  if (line.ends_with('\r')) line.pop_back();
  return true;
}

bool is_before(const std::string& row, Index first_step) {
  Index step = 0;
  return std::from_chars(row.data(), row.data() + row.size(), step).ec == std::errc{} &&
         step < first_step;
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

Table::Table(const std::filesystem::path& file, const WordList& columns, Index first_step) {
  std::ifstream old(file);
  std::string line;
  WordList header{"step", "time"};
  if (first_step > 0 && read_whole_line(old, line) && line.starts_with("step,time")) {
    header = split_fields(line);
  }
  const std::size_t old_columns = header.size();
  value_in_column_.resize(old_columns - 2);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string name = csv_field(columns[i]);
    const std::size_t column = std::find(header.begin() + 2, header.end(), name) - header.begin();
    if (column == header.size()) {
      header.push_back(name);
      value_in_column_.emplace_back();
    }
    value_in_column_[column - 2] = i;
  }

  file_.emplace(temporary_name(file), O_WRONLY | O_CREAT | O_TRUNC);
  pending_ = fmt::format("{}\n", fmt::join(header, ","));
  while (read_whole_line(old, line) && is_before(line, first_step)) {
    pending_.append(line).append(header.size() - old_columns, ',') += '\n';
    if (pending_.size() > 1U << 20) flush();
  }
  sync();
  publish(file);
  file_.emplace(file, O_WRONLY | O_APPEND);
}

void Table::add_row(Index step, double time, std::span<const double> values) {
  auto out = fmt::format_to(std::back_inserter(pending_), "{},{}", step, time);
  for (const auto& value : value_in_column_) {
    *out++ = ',';
    if (value) fmt::format_to(out, "{}", values[*value]);
  }
  pending_ += '\n';
}

void Table::flush() {
  if (file_) file_->write(std::exchange(pending_, {}));
}

void Table::sync() {
  flush();
  if (file_) file_->sync();
}

}  // namespace spillway
