#pragma once

namespace spillway {

// The file name of a deck from the standard input. Its paths start from the working directory.
constexpr const char* piped_deck = "<stdin>";

}  // namespace spillway
