// The words of a text file of any length, read with a fixed amount of memory.
#pragma once

#include "io/base/error.hpp"
#include "io/base/input_stream.hpp"

struct UConverter;

namespace spillway {

class WordStream {
 public:
  static constexpr std::size_t longest_word = 512;

  // The file may be gzipped. One with a byte-order mark is read as UTF-8, and others as they are.
  WordStream(const std::filesystem::path& file, Index max_bytes);

  // Empty at the end. A longer word than the longest comes in pieces. Each call spoils the results
  // of those before it.
  std::string_view next();
  // The text that follows, up to the length of the longest word.
  std::string_view peek();
  // Passes over part of what `peek` gave, which must hold no line end.
  void skip(std::size_t bytes) { at_ += bytes; }

  // Names the file and the current line.
  [[nodiscard]] Error error(const std::string& problem) const;

 private:
  struct Closer {
    void operator()(UConverter* converter) const;
  };

  void require_within_limit(Index bytes) const;
  void refill();

  InputStream stream_;
  Index max_bytes_, bytes_ = 0, line_ = 1;
  std::unique_ptr<UConverter, Closer> converter_;
  std::string text_;
  std::size_t at_ = 0;
  bool has_ended_ = false;
};

}  // namespace spillway
