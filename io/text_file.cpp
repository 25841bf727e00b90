#include "io/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "io/error.hpp"
#include "io/input_stream.hpp"
#include "io/quantities.hpp"

namespace spillway {
namespace {

std::optional<std::string> to_utf8(std::string text, const char* encoding) {
  std::string converted(2 * text.size(), '\0');
  char* in = text.data();
  char* out = converted.data();
  std::size_t in_left = text.size(), out_left = converted.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return {};
  converted.resize(converted.size() - out_left);
  return converted;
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
  return to_utf8(text, "UTF-8") ? text : to_utf8(text, "ISO-8859-1").value_or("");
}

std::string read_text(const std::filesystem::path& file, Index max_bytes) {
  const auto require_within_limit = [&](std::uintmax_t bytes) {
    if (std::cmp_less_equal(bytes, max_bytes)) return;
    throw bad_input("{}: is larger than the limit of {} MiB; check that it is the right file",
                    file.string(), format_count(max_bytes / MiB));
  };
  InputStream stream(file);
  if (is_regular_file(file)) require_within_limit(file_size(file));
  std::string text = stream.read_string(max_bytes + 1);
  require_within_limit(text.size());

  if (has_utf16_mark(text)) {
    auto converted = to_utf8(std::move(text), "UTF-16");
    if (!converted) throw bad_input("{}: is damaged UTF-16; save it as UTF-8", file.string());
    text = std::move(*converted);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  constexpr std::size_t telling_bytes = 64;
  if (text.find('\0') < telling_bytes) {
    throw bad_input(
        "{}: is not plain text; it may be a workbook, UTF-32, or UTF-16 without a byte-order "
        "mark. Save it as text in UTF-8",
        file.string());
  }
  unify_line_ends(text);
  return text;
}

}  // namespace spillway
