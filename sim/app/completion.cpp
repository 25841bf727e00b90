#include "sim/app/completion.hpp"

#include <algorithm>

#include "sim/app/commands.hpp"
#include "sim/app/examples.hpp"

namespace spillway {
namespace {

WordList candidates(const CommandSyntax& commands, const WordList& typed) {
  const std::string command = typed.size() > 1 ? typed.front() : "";
  if (!commands.contains(command)) return {};
  const Syntax& syntax = commands.at(command);
  const std::string previous = typed.size() > 1 ? typed.end()[-2] : "";
  if (previous == "--gpu") return card_names();
  if (std::ranges::count(syntax.value_options, previous) > 0) return {};

  WordList words;
  if (typed.back().starts_with('-')) {
    words = syntax.flags;
    words.insert(words.end(), syntax.value_options.begin(), syntax.value_options.end());
  } else if (command.empty()) {
    for (const auto& entry : commands) words.push_back(entry.first);
  } else if (command == "bench") {
    words = benchmark_names();
  } else if (command == "example" && typed.size() == 2) {
    words = example_names();
  }
  return words;
}

}  // namespace

WordList completions(const CommandSyntax& commands, const WordList& typed) {
  if (typed.empty()) return {};
  WordList words = candidates(commands, typed);
  std::erase_if(words,
                [&](const auto& word) { return word.empty() || !word.starts_with(typed.back()); });
  std::ranges::sort(words);
  return words;
}

}  // namespace spillway
