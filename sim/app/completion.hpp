// What a shell offers when Tab is pressed. The scripts in completions/ ask the program itself.
#pragma once

#include <map>

#include "io/base/words.hpp"

namespace spillway {

// The first argument with which those scripts call the program.
constexpr std::string_view completion_request = "--complete";

struct Syntax {
  WordList flags;
  WordList value_options;
};

// By command; the program's own options are under the empty name.
using CommandSyntax = std::map<std::string, Syntax>;

// The words that may replace the last of `typed`, which holds all that follows the program's name.
// With none, the shell offers file names.
WordList completions(const CommandSyntax& commands, const WordList& typed);

}  // namespace spillway
