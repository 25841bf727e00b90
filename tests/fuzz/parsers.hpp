// Each parser that we wrote, as a function of arbitrary bytes. It may refuse them with a bad-input
// error; anything else that it throws, and any broken promise of its own, is a fault.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace spillway::fuzz {

using Parser = void (*)(std::string_view bytes);

// By the name of their folders in cases/.
const std::map<std::string, Parser>& parsers();

// True if the parser took the bytes, and false if it refused them.
bool accepts(Parser parser, std::string_view bytes);

}  // namespace spillway::fuzz
