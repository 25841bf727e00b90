// Lets a caller hear how the readers of a deck use its keys. The deck's schema is made of that.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "io/base/words.hpp"

namespace spillway {

struct KeyUse {
  enum class Kind : std::uint8_t {
    table,        // With the keys in `words`.
    named_items,  // A table whose keys the user names.
    list,
    scalar,  // A number or text. Either is taken for the other, as a formula or as a name.
    flag,
    choice,  // One of `words`.
    maybe_table,
    maybe_list,
  };

  const std::string& key;
  Kind kind;
  const WordList& words;
};

// While this exists, it is told of every use on this thread, before the value is checked and even
// if the deck does not give the key. It may throw to end the reading.
class KeyListener {
 public:
  explicit KeyListener(std::function<void(const KeyUse&)> hear);
  KeyListener(const KeyListener&) = delete;
  KeyListener& operator=(const KeyListener&) = delete;
  ~KeyListener();

  static void tell(const std::string& key, KeyUse::Kind kind, const WordList& words = {});

 private:
  std::function<void(const KeyUse&)> hear_;
  const KeyListener* outer_;
};

}  // namespace spillway
