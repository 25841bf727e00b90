#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace spillway {

// A grey image, top row first.
struct Picture {
  int width = 0, height = 0;
  std::vector<std::uint8_t> pixels;

  void write_png(const std::filesystem::path& file) const;
};

}  // namespace spillway
