#include "io/base/text_file.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <utility>

#include "io/base/error.hpp"
#include "io/base/input_stream.hpp"
#include "io/base/quantities.hpp"

namespace spillway {
namespace {

constexpr Index most_decoded_bytes = 512 * MiB;  // ICU counts in 32 bits.

// Bytes that the encoding does not allow become U+FFFD.
std::string decode_text(std::string_view bytes, const char* encoding) {
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), encoding)
      .toUTF8String(text);
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (char last = 0; const char c : text) {
    if (std::exchange(last, c) != '\r' || c != '\n') text[kept++] = c == '\r' ? '\n' : c;
  }
  text.resize(kept);
}

}  // namespace

bool has_utf16_mark(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

bool is_meant_as_text(std::string_view start) {
  const auto is_control = [](unsigned char c) { return c < '\t'; };
  const auto is_ascii = [](char c) { return c == 0 || (c >= '\t' && c <= '~'); };
  const bool is_workbook = start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0");
  const bool has_wide_lines = start.find(std::string_view("\0\n", 2)) != std::string_view::npos;
  return std::ranges::none_of(start, is_control) || has_utf16_mark(start) || is_workbook ||
         (has_wide_lines && std::ranges::all_of(start, is_ascii));
}

std::string as_utf8(const std::string& text) {
  return decode_text(text, "UTF-8") == text ? text : decode_text(text, "windows-1252");
}

std::string read_text(const std::filesystem::path& file, Index max_bytes) {
  const auto require_within_limit = [&](std::uintmax_t bytes, Index limit) {
    if (std::cmp_less_equal(bytes, limit)) return;
    throw bad_input("{}: is larger than the limit of {} MiB; check that it is the right file",
                    file.string(), format_count(limit / MiB));
  };
  InputStream stream(file);
  if (is_regular_file(file)) require_within_limit(file_size(file), max_bytes);
  std::string text = stream.read_string(max_bytes + 1);
  require_within_limit(text.size(), max_bytes);

  // ICU can also guess an encoding from the letters, but a table has too few: it takes Windows-1252
  // for UTF-16, and UTF-8 under an English title for Windows-1252.
  UErrorCode status = U_ZERO_ERROR;
  const int start = static_cast<int>(std::min<std::size_t>(text.size(), KiB));
  if (const char* marked = ucnv_detectUnicodeSignature(text.data(), start, nullptr, &status)) {
    require_within_limit(text.size(), most_decoded_bytes);
    text = decode_text(text, marked);
  }
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  constexpr std::size_t telling_bytes = 64;
  if (text.find('\0') < telling_bytes) {
    throw bad_input(
        "{}: is not plain text; it may be a workbook, or UTF-16 or UTF-32 without a byte-order "
        "mark. Save it as text in UTF-8",
        file.string());
  }
  unify_line_ends(text);
  return text;
}

}  // namespace spillway
