// Text files, as editors and spreadsheets on any system save them.
#pragma once

#include <filesystem>
#include <string>

#include "kernels/common/hd.hpp"

namespace spillway {

// The whole file, with \n for every line end. One with a byte-order mark becomes UTF-8 without it.
std::string read_text(const std::filesystem::path& file, Index max_bytes);

// These judge by the first bytes of a file. A workbook, and text in a wide encoding, are meant as
// text, even where `read_text` refuses them.
bool has_utf16_mark(std::string_view start);
bool is_meant_as_text(std::string_view start);

// The text itself if it is UTF-8, else its reading as Windows-1252.
std::string as_utf8(const std::string& text);

}  // namespace spillway
