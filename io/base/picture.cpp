#include "io/base/picture.hpp"

#include <png.h>

#include "io/base/error.hpp"
#include "io/base/file.hpp"

namespace spillway {

void Picture::write_png(const std::filesystem::path& file) const {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw failure("{}: the picture cannot be encoded: {}", file.string(), image.message);
  }
  bytes.resize(size);
  replace_file(file, bytes);
}

}  // namespace spillway
