#include "io/input/word_stream.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <utility>

#include "io/base/quantities.hpp"

namespace spillway {
namespace {

// Control characters count too: padding with zeros, and the end mark of DOS.
bool parts_words(char c) { return static_cast<unsigned char>(c) <= ' '; }

}  // namespace

void WordStream::Closer::operator()(UConverter* converter) const { ucnv_close(converter); }

WordStream::WordStream(const std::filesystem::path& file, Index max_bytes)
    : stream_(file), max_bytes_(max_bytes) {
  if (!stream_.is_packed()) require_within_limit(stream_.size());
  const std::string start = InputStream(file).read_string(8);
  UErrorCode status = U_ZERO_ERROR;
  int mark = 0;
  const int length = static_cast<int>(start.size());
  if (const char* encoding = ucnv_detectUnicodeSignature(start.data(), length, &mark, &status))
    converter_.reset(ucnv_open(encoding, &status));
  stream_.seek(mark);
}

void WordStream::require_within_limit(Index bytes) const {
  if (bytes <= max_bytes_) return;
  throw bad_input("{}: is larger than the limit of {} MiB; check that it is the right file",
                  stream_.path().string(), format_count(max_bytes_ / MiB));
}

void WordStream::refill() {
  const std::string piece = stream_.read_string(64 * KiB);
  has_ended_ = piece.empty();
  bytes_ += std::ssize(piece);
  require_within_limit(bytes_);
  text_.erase(0, std::exchange(at_, 0));
  if (!converter_) {
    text_ += piece;
    return;
  }
  // The converter keeps a character that is split between two pieces.
  std::u16string units(piece.size() + 8, 0);
  const char* in = piece.data();
  char16_t* out = units.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &out, out + units.size(), &in, in + piece.size(), nullptr,
                 static_cast<UBool>(has_ended_), &status);
  icu::UnicodeString(units.data(), static_cast<int>(out - units.data())).toUTF8String(text_);
}

std::string_view WordStream::peek() {
  while (text_.size() - at_ < longest_word && !has_ended_) refill();
  return std::string_view(text_).substr(at_, longest_word);
}

std::string_view WordStream::next() {
  char last = 0;
  for (std::string_view ahead = peek(); !ahead.empty(); ahead = peek()) {
    if (!parts_words(ahead.front())) {
      const auto length = std::ranges::find_if(ahead, parts_words) - ahead.begin();
      at_ += length;
      return ahead.substr(0, length);
    }
    for (; at_ < text_.size() && parts_words(text_[at_]); last = text_[at_++]) {
      if (text_[at_] == '\r' || (text_[at_] == '\n' && last != '\r')) ++line_;
    }
  }
  return {};
}

Error WordStream::error(const std::string& problem) const {
  return bad_input("{}:{}: {}", stream_.path().string(), line_, problem);
}

}  // namespace spillway
