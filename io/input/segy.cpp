#include "io/input/segy.hpp"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>

namespace spillway::segy {
namespace {

constexpr int ibm_format = 1;

// By format code. An IBM float is first read as an integer.
std::optional<ElementType> sample_type(Index code) {
  static const std::map<Index, const char*> names{
      {ibm_format, "uint32"}, {2, "int32"},   {3, "int16"}, {5, "float32"},
      {6, "float64"},         {8, "int8"},    {9, "int64"}, {10, "uint32"},
      {11, "uint16"},         {12, "uint64"}, {16, "uint8"}};
  return names.contains(code) ? ElementType::named(names.at(code)) : std::nullopt;
}

Index signed_word(std::string_view header, Word word, bool big_endian) {
  double value = 0;
  const auto* bytes = reinterpret_cast<const std::byte*>(header.data()) + word.first_byte - 1;
  ElementType{'i', word.bytes, big_endian}.decode(bytes, {&value, 1});
  return static_cast<Index>(value);
}

// A format code is below 256, so it is one in only one byte order.
std::optional<ElementType> stated_type(std::string_view header) {
  for (const bool big_endian : {true, false}) {
    if (auto type = sample_type(signed_word(header, file_word::format, big_endian))) {
      type->big_endian = big_endian;
      return type;
    }
  }
  return {};
}

}  // namespace

std::string to_ebcdic(std::string_view text) {
  std::string coded(text.size(), '\0');
  icu::UnicodeString::fromUTF8(text)
      .toUpper(icu::Locale::getRoot())
      .extract(0, INT32_MAX, coded.data(), static_cast<std::uint32_t>(coded.size()), "ibm-37");
  return coded;
}

double from_ibm(std::uint32_t bits) {
  const int exponent = static_cast<int>(bits >> 24 & 0x7F) - 64;
  const double size = std::ldexp(bits & 0xFFFFFF, 4 * exponent - 24);
  return bits >> 31 != 0 ? -size : size;
}

bool has_its_extension(const std::filesystem::path& file) {
  std::filesystem::path name = lower_case(file.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  return name.extension() == ".sgy" || name.extension() == ".segy";
}

bool looks_like_it(std::string_view start) {
  if (std::ssize(start) < file_header_bytes || !stated_type(start)) return false;
  const std::string_view text = start.substr(0, text_header_bytes);
  return text.find("    ") != std::string_view::npos ||
         text.find(to_ebcdic("    ")) != std::string_view::npos;
}

Reader::Reader(const std::filesystem::path& file) : stream_(file) {
  const std::string header = stream_.read_string(file_header_bytes);
  if (std::ssize(header) < file_header_bytes) {
    throw bad_input("{}: has {} bytes, too few for a SEG-Y header; copy it again", file.string(),
                    header.size());
  }
  const auto type = stated_type(header);
  if (!type) {
    throw bad_input(
        "{}: its SEG-Y sample format (bytes 3225-3226) is {}, which is not supported; save it "
        "with IBM floats (1), IEEE floats (5, 6) or integers (2, 3, 8 to 12, 16)",
        file.string(), signed_word(header, file_word::format, true));
  }
  element_ = *type;
  is_ibm_ = get(header, file_word::format) == ibm_format;
  constexpr Index feet = 2;
  is_in_feet_ = get(header, file_word::length_unit) == feet;
  sample_interval_ = static_cast<std::uint16_t>(get(header, file_word::interval));
  find_traces(header);
}

Index Reader::get(std::string_view header, Word word) const {
  return signed_word(header, word, element_.big_endian);
}

// A count of -1 says that they go on until one holds the end stanza.
Index Reader::count_extended_headers(const std::string& header) {
  const Index stated = get(header, file_word::extended_headers);
  if (stated != -1) return std::max<Index>(stated, 0);
  constexpr char ebcdic_upper_case = 0x40;
  stream_.seek(file_header_bytes);
  for (Index count = 1;; ++count) {
    std::string text = stream_.read_string(text_header_bytes);
    if (std::ssize(text) < text_header_bytes) return 0;
    if (lower_case(text).find("endtext") != std::string::npos) return count;
    for (char& c : text) c |= ebcdic_upper_case;
    if (text.find(to_ebcdic("endtext")) != std::string::npos) return count;
  }
}

// Revision 2.1 gave the second half of this word another use.
Index Reader::count_extra_trace_headers(const std::string& header) const {
  Word word = file_word::extra_trace_headers;
  if (get(header, file_word::minor_revision) > 0) word.bytes = 2;
  return std::max<Index>(get(header, word), 0);
}

// Writers leave wrong counts in headers, and anything at all in the bytes that their revision did
// not define. So the first reading that accounts for the file's size is taken.
void Reader::find_traces(const std::string& header) {
  constexpr Index unsigned_short = 0xFFFF;
  const bool is_modern = get(header, file_word::revision) == 2;
  const Index trailers = is_modern ? std::max<Index>(get(header, file_word::trailers), 0) : 0;
  const Index file_bytes = stream_.size(), size = file_bytes - trailers * text_header_bytes;
  const Index stated = get(header, file_word::samples) & unsigned_short;
  header_bytes_ = (1 + (is_modern ? count_extra_trace_headers(header) : 0)) * trace_header_bytes;
  for (const Index extended : {count_extended_headers(header), Index{0}}) {
    first_trace_ = file_header_bytes + extended * text_header_bytes;
    if (first_trace_ + header_bytes_ > size) continue;
    for (const Index samples : {is_modern ? get(header, file_word::long_samples) : 0, stated,
                                get(trace_header(0), trace_word::samples) & unsigned_short}) {
      samples_ = samples;
      if (samples <= 0 || (size - first_trace_) % trace_bytes() != 0) continue;
      traces_ = (size - first_trace_) / trace_bytes();
      return;
    }
  }
  throw bad_input(
      "{}: its {} bytes are not a whole number of SEG-Y traces of {} samples. It is cut short, or "
      "its traces differ in length; copy or export it again",
      stream_.path().string(), file_bytes, stated);
}

std::string Reader::trace_header(Index trace) {
  std::string header(trace_header_bytes, '\0');
  stream_.seek(first_trace_ + trace * trace_bytes());
  stream_.read(std::as_writable_bytes(std::span(header)));
  return header;
}

void Reader::read(Index trace, Index first_sample, std::span<double> values) {
  bytes_.resize(values.size() * element_.bytes);
  stream_.seek(first_trace_ + trace * trace_bytes() + header_bytes_ +
               first_sample * element_.bytes);
  stream_.read(bytes_);
  element_.decode(bytes_.data(), values);
  if (!is_ibm_) return;
  for (double& value : values) value = from_ibm(static_cast<std::uint32_t>(value));
}

}  // namespace spillway::segy
