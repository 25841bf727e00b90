#include "io/base/words.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace spillway {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string one_of(const WordList& words) {
  std::string list;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) list += i + 1 == words.size() ? " or " : ", ";
    list += words[i];
  }
  return list;
}

std::string suggest(std::string_view word, const WordList& allowed) {
  const std::string typed = lower_case(word);
  const std::string* best = nullptr;
  std::size_t least = typed.size() / 3 + 2;
  for (const std::string& candidate : allowed) {
    constexpr std::size_t longest_compared = 100;  // The work goes as the square of the length.
    if (std::max(typed.size(), candidate.size()) > longest_compared) continue;
    const std::string lower = lower_case(candidate);
    const bool part =
        std::min(typed.size(), lower.size()) >= 4 &&
        (lower.find(typed) != std::string::npos || typed.find(lower) != std::string::npos);
    const std::size_t distance = std::min(edit_distance(typed, lower), part ? 2 : least);
    if (distance < least && distance < typed.size()) {
      least = distance;
      best = &candidate;
    }
  }
  if (best != nullptr) return "did you mean '" + *best + "'?";
  return allowed.empty() ? "remove it" : "use " + one_of(allowed);
}

}  // namespace spillway
