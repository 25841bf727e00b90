// Reads a file from start to end, unpacking it on the way if it is gzipped.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "kernels/common/hd.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace spillway {

class InputStream {
 public:
  explicit InputStream(std::filesystem::path file);

  // Returns the number of bytes read, which is short only at the end.
  Index read_some(std::span<std::byte> into);
  void read(std::span<std::byte> into);
  std::string read_string(Index most);
  void seek(Index offset);

  [[nodiscard]] bool is_packed() const;

  // The unpacked size. If a gzip trailer bears `expected` out, the file is not read through.
  [[nodiscard]] Index size(std::optional<Index> expected = {}) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, Closer> file_;
};

}  // namespace spillway
