// Tables of numbers in text, as spreadsheets and scripts write them.
#pragma once

#include <filesystem>
#include <optional>

#include "io/quantities.hpp"
#include "io/words.hpp"

namespace spillway {

// Fields are parted by commas, semicolons, tabs or spaces, and may be quoted. Blank lines and those
// that start with # are skipped. A first row without numbers names the columns.
class NumberTable {
 public:
  static constexpr Index max_bytes = 256 * MiB;

  // Refuses a table without rows, and rows of unequal length.
  explicit NumberTable(std::filesystem::path file);

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t columns() const { return rows_.front().fields.size(); }
  [[nodiscard]] bool has_names() const { return !names_.empty(); }

  // In any letter case, and with or without a unit after it: "x", "X (m)", "x_m".
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  // Refuses anything but a finite number.
  [[nodiscard]] double number(std::size_t row, std::size_t column) const;

  // "receivers.csv:12"
  [[nodiscard]] std::string place(std::size_t row) const;

 private:
  struct Row {
    int line;
    WordList fields;
  };

  std::filesystem::path file_;
  WordList names_;
  std::vector<Row> rows_;
};

}  // namespace spillway
