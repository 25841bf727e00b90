// An input that a benchmark makes for itself, and that lasts as long as this does.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include "io/base/file.hpp"

namespace spillway::bench {

class ScratchFile {
 public:
  ScratchFile(std::string_view suffix, const std::string& content)
      : path_(std::filesystem::temp_directory_path() /
              fmt::format("spillway-{}{}", ::getpid(), suffix)) {
    replace_file(path_, content);
  }
  ScratchFile(ScratchFile&&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  [[nodiscard]] std::string path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace spillway::bench
