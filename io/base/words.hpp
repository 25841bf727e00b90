// Matching what a user typed against the words that are allowed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spillway {

using WordList = std::vector<std::string>;

std::string lower_case(std::string_view text);

// "a, b or c"
std::string one_of(const WordList& words);

// "did you mean 'x'?" if one of `allowed` is close to `word`, else "use a, b or c".
std::string suggest(std::string_view word, const WordList& allowed);

}  // namespace spillway
