#pragma once

#include <functional>
#include <string>

#include "io/base/error.hpp"

namespace spillway::test {

// The message of the bad-input error that `work` throws; empty if it throws none.
inline std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == Exit::bad_input) return error.what();
  }
  return {};
}

inline bool says(const std::string& message, std::string_view part) {
  return message.find(part) != std::string::npos;
}

}  // namespace spillway::test
