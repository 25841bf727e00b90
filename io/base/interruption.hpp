// Lets long work be cut short, without every reader and solver having to carry a flag.
#pragma once

#include <functional>

namespace spillway {

// While this exists, `check_interruption` on the same thread calls `check`, which throws to end the
// work. Scopes nest. Other threads, and so other runs in the process, are not affected.
class InterruptionScope {
 public:
  explicit InterruptionScope(std::function<void()> check);
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

 private:
  friend void check_interruption();

  std::function<void()> check_;
  const InterruptionScope* outer_;
};

// Long loops call this often. It throws if their work is no longer wanted, so on several ranks they
// belong inside `Communicator::agree`.
void check_interruption();

}  // namespace spillway
