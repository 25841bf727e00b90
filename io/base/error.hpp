// The one error path. Code throws; `main` prints the message and exits with the code.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace spillway {

enum class Exit : std::uint8_t {
  finished = 0,
  bad_input = 2,
  diverged = 3,
  failed = 4,  // A device, memory, MPI or disk failure.
  unconverged = 5,
  stopped = 75,
};

class Error : public std::runtime_error {
 public:
  Error(Exit code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] Exit code() const { return code_; }

 private:
  Exit code_;
};

template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Exit::bad_input, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error failure(fmt::format_string<Args...> format, Args&&... args) {
  return {Exit::failed, fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace spillway
