// For libraries that must seek in a file that may be gzipped.
#pragma once

#include <filesystem>
#include <memory>

namespace spillway {

// The file itself, or an unpacked copy in TMPDIR. The copy loses its name with this object, and
// lives on for as long as something has it open.
class UnpackedFile {
 public:
  explicit UnpackedFile(const std::filesystem::path& file);
  UnpackedFile(UnpackedFile&&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  struct Remover {
    void operator()(const std::string* name) const;
  };

  std::string name_;
  std::unique_ptr<const std::string, Remover> copy_;
};

}  // namespace spillway
