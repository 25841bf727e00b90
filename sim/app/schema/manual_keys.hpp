// What the manual's tables of keys say of each.
#pragma once

#include <map>
#include <string>

namespace spillway {

// In plain text, by "table.key". The keys of a field's file have no table.
std::map<std::string, std::string> key_descriptions();

}  // namespace spillway
