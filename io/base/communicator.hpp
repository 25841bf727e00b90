// The ranks that write one file together, as far as io/ needs to know them.
#pragma once

#include <functional>
#include <string>

namespace spillway {

class Communicator {
 public:
  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] bool is_root() const { return rank() == 0; }

  // Every rank runs `work`. If it throws on any, all throw the error of the lowest such rank. The
  // others give up their work within seconds, where it calls `check_interruption`.
  virtual void agree(const std::function<void()>& work) const = 0;

  // Rank 0's text, on every rank.
  [[nodiscard]] virtual std::string from_root(std::string text) const = 0;

  void on_root(const std::function<void()>& work) const {
    agree([&] {
      if (is_root()) work();
    });
  }
};

}  // namespace spillway
