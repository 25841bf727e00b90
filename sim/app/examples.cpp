#include "sim/app/examples.hpp"

#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "io/base/file.hpp"
#include "sim/app/console.hpp"

namespace spillway {
namespace {

constexpr std::string_view deck_ending = ".toml";

const std::map<std::string, std::string_view>& shipped_files() {
  using namespace std::string_view_literals;
  static const std::map<std::string, std::string_view> files{
#include <shipped_inputs.inc>  // From cmake/Examples.cmake.
  };
  return files;
}

std::string deck_file(const std::string& name) { return name + std::string(deck_ending); }

// The first sentence of a deck's opening comment, up to any colon.
std::string headline(std::string_view deck) {
  std::istringstream lines{std::string(deck)};
  std::string comment;
  for (std::string line; std::getline(lines, line) && line.starts_with("# ");) {
    comment += line.substr(2) + ' ';
  }
  return comment.substr(0, std::min(comment.find(". "), comment.find(": ")));
}

WordList files_of_example(const std::string& name) {
  WordList files{deck_file(name)};
  const std::string_view deck = shipped_files().at(files.front());
  for (const auto& [file, content] : shipped_files()) {
    if (deck.find('"' + file + '"') != std::string_view::npos) files.push_back(file);
  }
  return files;
}

void list_examples(Console& console) {
  for (const std::string& name : example_names()) {
    console.say(fmt::format("{:<19} {}", name, headline(shipped_files().at(deck_file(name)))));
  }
  console.say("\nCopy one here with: spillway example NAME");
}

}  // namespace

WordList example_names() {
  WordList names;
  for (const auto& [file, content] : shipped_files()) {
    if (file.ends_with(deck_ending)) names.push_back(std::filesystem::path(file).stem());
  }
  return names;
}

WordList copy_example(const std::string& name, const std::filesystem::path& folder) {
  std::string stem = lower_case(name);
  if (stem.ends_with(deck_ending)) stem.resize(stem.size() - deck_ending.size());
  if (!shipped_files().contains(deck_file(stem))) {
    throw bad_input("there is no example '{}'; {}", name, suggest(stem, example_names()));
  }
  WordList files = files_of_example(stem);
  for (const std::string& file : files) {
    if (std::filesystem::exists(folder / file) &&
        file_content(folder / file) != shipped_files().at(file)) {
      throw bad_input(
          "{}: is here already, and differs from the example's; rename it, or go to another folder",
          file);
    }
  }
  for (const std::string& file : files) {
    if (!std::filesystem::exists(folder / file))
      replace_file(folder / file, shipped_files().at(file));
  }
  return files;
}

void example_command(const MpiCommunicator& comm, const std::string& name) {
  Console console(comm);
  comm.on_root([&] {
    if (name.empty()) return list_examples(console);
    const WordList files = copy_example(name, {});
    console.say(fmt::format("Copied {}. Run it with: spillway run {}", fmt::join(files, ", "),
                            files.front()));
  });
}

}  // namespace spillway
