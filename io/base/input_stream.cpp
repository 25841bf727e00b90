#include "io/base/input_stream.hpp"

#include <zlib.h>

#include <array>
#include <cstring>
#include <fstream>
#include <vector>

#include "io/base/error.hpp"
#include "io/base/interruption.hpp"
#include "io/base/quantities.hpp"

namespace spillway {
namespace {

constexpr Index buffer_bytes = 256 * KiB;

}  // namespace

void InputStream::Closer::operator()(gzFile_s* file) const { gzclose(file); }

InputStream::InputStream(std::filesystem::path file)
    : path_(std::move(file)), file_(gzopen(path_.c_str(), "rbe")) {
  if (!file_) throw bad_input("{}: cannot be opened: {}", path_.string(), std::strerror(errno));
  if (std::filesystem::is_directory(path_)) {
    throw bad_input("{}: is a folder; name a file", path_.string());
  }
  gzbuffer(file_.get(), buffer_bytes);
}

Index InputStream::read_some(std::span<std::byte> into) {
  check_interruption();
  const std::size_t count = gzfread(into.data(), 1, into.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw bad_input("{}: {}", path_.string(), std::strerror(errno));
  if (status != Z_OK) {
    throw bad_input(
        "{}: the gzip data are {}; copy the file again. If it holds raw values that only begin "
        "as gzip does, with the bytes 1f 8b, pack it with gzip",
        path_.string(), status == Z_BUF_ERROR ? "cut short" : "damaged");
  }
  return static_cast<Index>(count);
}

void InputStream::read(std::span<std::byte> into) {
  if (read_some(into) != std::ssize(into)) {
    throw bad_input("{}: ends too soon; copy the file again", path_.string());
  }
}

std::string InputStream::read_string(Index most) {
  std::string text;
  for (Index piece = 64 * KiB; std::ssize(text) < most; piece *= 2) {
    const Index had = std::ssize(text);
    const Index wanted = std::min(piece, most - had);
    text.resize(had + wanted);
    text.resize(had + read_some(std::as_writable_bytes(std::span(text).subspan(had))));
    if (std::ssize(text) < had + wanted) break;
  }
  return text;
}

void InputStream::seek(Index offset) {
  // zlib refills its whole buffer after each seek, so a short way is quicker to read through.
  if (Index ahead = offset - gztell(file_.get()); ahead >= 0 && ahead < buffer_bytes) {
    std::array<std::byte, 16 * KiB> skipped;
    for (; ahead > 0; ahead -= std::ssize(skipped)) {
      read_some(std::span(skipped).first(std::min(ahead, std::ssize(skipped))));
    }
    return;
  }
  gzdirect(file_.get());  // Until zlib has looked at the file, it seeks by reading.
  if (gzseek(file_.get(), offset, SEEK_SET) < 0) {
    throw bad_input("{}: cannot be read at byte {}; copy the file again", path_.string(), offset);
  }
}

bool InputStream::is_packed() const { return gzdirect(file_.get()) == 0; }

Index InputStream::size(std::optional<Index> expected) const {
  if (!is_packed()) return static_cast<Index>(std::filesystem::file_size(path_));
  // The trailer holds the size modulo 2^32. Deflate packs by at most 1032 to 1.
  std::uint32_t trailer = 0;
  std::ifstream(path_, std::ios::binary)
      .seekg(-4, std::ios::end)
      .read(reinterpret_cast<char*>(&trailer), sizeof trailer);
  if (expected && trailer == static_cast<std::uint32_t>(*expected) &&
      *expected / 1032 <= static_cast<Index>(std::filesystem::file_size(path_))) {
    return *expected;
  }
  InputStream whole(path_);
  std::vector<std::byte> buffer(MiB);
  Index total = 0;
  while (const Index count = whole.read_some(buffer)) total += count;
  return total;
}

}  // namespace spillway
