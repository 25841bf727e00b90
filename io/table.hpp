// CSV tables with one row per step.
#pragma once

#include <optional>
#include <span>

#include "io/file.hpp"
#include "io/words.hpp"

namespace spillway {

// Quotes a field if CSV needs it, and keeps a spreadsheet from running it as a formula.
std::string csv_field(std::string_view text);

// The columns are `step`, `time` and then `columns`.
class Table {
 public:
  // If the file exists, its rows before `first_step` are kept. Columns that only the old rows or
  // only the new ones have are left blank in the others.
  Table(const std::filesystem::path& file, const WordList& columns, Index first_step);

  void add_row(Index step, double time, std::span<const double> values);
  void flush();
  void sync();

 private:
  std::vector<std::optional<std::size_t>> value_in_column_;
  std::optional<File> file_;
  std::string pending_;
};

}  // namespace spillway
