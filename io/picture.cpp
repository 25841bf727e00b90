#include "io/picture.hpp"

#include <zlib.h>

#include "io/error.hpp"
#include "io/file.hpp"

namespace spillway {
namespace {

std::string big_endian_word(std::uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  const uLong check = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big_endian_word(data.size()) + body + big_endian_word(check);
}

}  // namespace

void Picture::write_png(const std::filesystem::path& file) const {
  std::vector<Bytef> rows;
  for (auto row = pixels.begin(); row != pixels.end(); row += width) {
    rows.push_back(0);  // No filter.
    rows.insert(rows.end(), row, row + width);
  }
  uLongf size = compressBound(rows.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, rows.data(), rows.size()) != Z_OK) {
    throw failure("{}: the picture cannot be compressed", file.string());
  }
  packed.resize(size);
  const std::string header =
      big_endian_word(width) + big_endian_word(height) + std::string{8, 0, 0, 0, 0};
  replace_file(file, "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + png_chunk("IDAT", packed) +
                         png_chunk("IEND", ""));
}

}  // namespace spillway
