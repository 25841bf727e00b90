#include "io/base/interruption.hpp"

#include <utility>

namespace spillway {
namespace {

thread_local const InterruptionScope* innermost_scope = nullptr;

}  // namespace

InterruptionScope::InterruptionScope(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost_scope, this)) {}

InterruptionScope::~InterruptionScope() { innermost_scope = outer_; }

void check_interruption() {
  for (const auto* scope = innermost_scope; scope != nullptr; scope = scope->outer_) {
    scope->check_();
  }
}

}  // namespace spillway
