// Tables of numbers in text, as spreadsheets and scripts write them.
#pragma once

#include <filesystem>
#include <span>

#include "io/base/quantities.hpp"
#include "io/base/text_fields.hpp"
#include "io/base/words.hpp"

namespace spillway {

// Fields are parted by commas, semicolons, tabs or spaces, and may be quoted. Decimals follow a
// point or a comma. Titles, empty rows and lines that start with # are skipped.
class NumberTable {
 public:
  static constexpr Index max_bytes = 256 * MiB, max_line_bytes = 64 * KiB;

  // `known_names` tell the header from titles. Refuses a table without rows, and rows of unequal
  // length.
  NumberTable(std::filesystem::path file, WordList known_names, Index max_rows);
  NumberTable(NumberTable&&) = delete;  // Its rows point into its text.

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  // Those that hold anything.
  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }
  [[nodiscard]] bool has_names() const { return !names_.empty(); }

  // In any letter case, and with or without a unit after it: "x", "X (m)", "x_m". Refuses two.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  // Refuses anything but a finite number that has one reading.
  [[nodiscard]] double number(std::size_t row, std::size_t column) const;

  // A warning, if the numbers have a second reading that is less likely.
  [[nodiscard]] const std::optional<std::string>& doubt() const { return doubt_; }

  // "receivers.csv:12"
  [[nodiscard]] std::string place(std::size_t row) const;

 private:
  struct Line {
    int number;
    std::string_view text;
  };

  void find_lines(Index max_lines);
  void require_at_most(Index max_rows, Index titles) const;
  [[nodiscard]] bool has_one_column() const;
  [[nodiscard]] char likeliest_separator() const;
  [[nodiscard]] Index known_names_in(const Fields& fields) const;
  [[nodiscard]] bool take_known_header();
  void take_other_header();
  void take_commented_header();
  void check_rows();
  [[nodiscard]] Fields fields_of(std::string_view line) const;

  std::filesystem::path file_;
  WordList known_names_;
  std::string text_;
  std::vector<Line> rows_;
  std::string_view opening_comment_;  // The last one above every row.
  char separator_ = ',';
  bool is_aligned_ = false;  // By runs of tabs, which then count as one.
  Fields names_;
  std::vector<std::size_t> columns_;
  // Whether some number can only be read with that mark before its decimals.
  bool has_decimal_point_ = false, has_decimal_comma_ = false;
  std::optional<std::string> doubt_;
};

}  // namespace spillway
