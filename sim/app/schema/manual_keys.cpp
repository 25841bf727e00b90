#include "sim/app/schema/manual_keys.hpp"

#include <regex>
#include <sstream>

#include "io/base/words.hpp"
#include "sim/app/schema/key_survey.hpp"

namespace spillway {
namespace {

using Row = std::map<std::string, std::string>;  // By the column's heading.

// The first group of each match.
WordList matches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

std::vector<Row> rows_of(const std::string& section) {
  static const std::regex cell(R"(\| *([^|]*?) *(?=\|))");
  std::vector<Row> rows;
  WordList headings;
  std::istringstream lines(section);
  for (std::string line; std::getline(lines, line);) {
    const WordList cells = line.starts_with('|') ? matches(line, cell) : WordList();
    if (headings.empty() || cells.empty()) {
      headings = cells;
    } else if (cells.size() == headings.size()) {
      Row& row = rows.emplace_back();
      for (std::size_t i = 0; i < cells.size(); ++i) row[headings[i]] = cells[i];
    }
  }
  return rows;
}

std::string description_in(Row& row) {
  static const std::regex link(R"(\[([^\[\]]+)\]\([^)]*\))");
  std::string text = row["Meaning"] + ".";
  if (!row["Default"].empty()) text += " Default: " + row["Default"] + ".";
  return std::regex_replace(text, link, "$1");
}

}  // namespace

std::map<std::string, std::string> key_descriptions() {
  const WordList sections{
#include <manual_keys.inc>  // From cmake/Manual.cmake.
  };
  const std::regex table_name(R"(`\[+(\w+)\]+`)"), key_name(R"(`([\w.]+)`)");
  std::map<std::string, std::string> descriptions;
  for (const std::string& section : sections) {
    // A key's table is in the heading, in a column of its own, or before a dot.
    std::string table;
    const auto take_table_from = [&](const std::string& text) {
      for (const std::string& name : matches(text, table_name)) table = name;
    };
    take_table_from(section.substr(0, section.find('\n')));
    for (Row& row : rows_of(section)) {
      take_table_from(row["Table"]);
      const std::string text = description_in(row);
      for (const std::string& key : matches(row["Key"], key_name)) {
        std::string& all = descriptions[key.find('.') == key.npos ? dotted(table, key) : key];
        if (all.find(text) == all.npos) all += (all.empty() ? "" : "\n\n") + text;
      }
    }
  }
  return descriptions;
}

}  // namespace spillway
