// Text files, as editors and spreadsheets on any system save them.
#pragma once

#include <filesystem>
#include <string>

#include "kernels/common/hd.hpp"

namespace spillway {

// The whole file in UTF-8, with \n for every line end. A byte-order mark names any other encoding.
// Without one, a byte that is not UTF-8 becomes U+FFFD. `max_bytes` must be under 1 GiB.
std::string read_text(const std::filesystem::path& file, Index max_bytes);

// These judge by the first bytes of a file. A workbook, and text in a wide encoding, are meant as
// text, even where `read_text` refuses them.
bool has_utf16_mark(std::string_view start);
bool is_meant_as_text(std::string_view start);

// The text itself if it is UTF-8, else its reading as Latin-1.
std::string as_utf8(const std::string& text);

}  // namespace spillway
