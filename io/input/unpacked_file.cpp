#include "io/input/unpacked_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "io/base/error.hpp"
#include "io/base/file.hpp"
#include "io/base/input_stream.hpp"
#include "io/base/quantities.hpp"

namespace spillway {

void UnpackedFile::Remover::operator()(const std::string* name) const { ::unlink(name->c_str()); }

UnpackedFile::UnpackedFile(const std::filesystem::path& file) : name_(file) {
  InputStream stream(file);
  if (!stream.is_packed()) return;
  name_ = std::filesystem::temp_directory_path() / (file.filename() += ".XXXXXX");
  const int descriptor = ::mkstemp(name_.data());
  if (descriptor < 0) throw failure("{}: cannot be made; set TMPDIR to a folder with room", name_);
  ::close(descriptor);
  copy_.reset(&name_);
  const File copy(name_, O_WRONLY);
  // The folder is shared with other programs, so a tenth of its room is left to them.
  const auto room = static_cast<Index>(std::filesystem::space(name_).available / 10 * 9);
  Index bytes = 0;
  for (std::string piece; !(piece = stream.read_string(MiB)).empty();) {
    bytes += std::ssize(piece);
    if (bytes > room) {
      throw failure(
          "{}: unpacks to more than the {} that TMPDIR can spare; unpack it yourself, or set "
          "TMPDIR",
          file.string(), format_bytes(room));
    }
    copy.write(piece);
  }
}

}  // namespace spillway
