// CSV tables with one row per step.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "io/base/file.hpp"
#include "io/base/words.hpp"

namespace spillway {

// Quotes a field if CSV needs it, and keeps a spreadsheet from running it as a formula.
std::string csv_field(std::string_view text);

// The columns are `step`, `time` and then `columns`. If the file exists, its rows and columns are
// kept, and new rows go among them in order of step. What only one side has is blank in the other.
class Table {
 public:
  // The rows before `first_step` are known to be on the disk in full. With `drop_first`, a last row
  // at that step is removed: it only closed an earlier run, which this one goes on with.
  Table(std::filesystem::path file, const WordList& columns, Index first_step, bool drop_first);

  // Of the last row in the file; -1 if there is none.
  [[nodiscard]] Index last_step() const { return last_step_; }

  // Steps must rise. A NaN leaves its field empty. This touches no file.
  void add_row(Index step, double time, std::span<const double> values);
  // Appends the new rows. Those that go among old ones may wait for `sync`.
  void flush();
  void sync();

 private:
  void rewrite(Index whole_before, std::optional<Index> dropped);

  std::filesystem::path path_;
  WordList header_;
  std::size_t columns_in_file_ = 0;
  std::vector<std::optional<std::size_t>> value_in_column_;
  std::optional<File> file_;
  Index last_step_ = -1;
  std::map<Index, std::string> inserted_;  // New rows up to `last_step_`, by step.
  std::string appended_;                   // Those after it.
  Index last_added_ = -1;
};

}  // namespace spillway
