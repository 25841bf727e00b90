#include "io/deck/key_uses.hpp"

#include <utility>

namespace spillway {
namespace {

thread_local const KeyListener* key_listener = nullptr;

}  // namespace

KeyListener::KeyListener(std::function<void(const KeyUse&)> hear)
    : hear_(std::move(hear)), outer_(std::exchange(key_listener, this)) {}

KeyListener::~KeyListener() { key_listener = outer_; }

void KeyListener::tell(const std::string& key, KeyUse::Kind kind, const WordList& words) {
  if (key_listener != nullptr) key_listener->hear_({key, kind, words});
}

}  // namespace spillway
