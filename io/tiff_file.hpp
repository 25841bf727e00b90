// The one home of libtiff calls.
#pragma once

#include <memory>

#include "io/array_reader.hpp"
#include "io/quantities.hpp"

struct tiff;  // NOLINT(readability-identifier-naming): libtiff's name.

namespace spillway {

struct TiffPage {
  Index position = 0;  // Of its directory in the file.
  Extent shape;
  ElementType element;  // Samples of fewer than 8 bits count as uint8.
  int bits = 8, samples = 1, colours = 1;
  // A page is decoded in blocks, which are tiles or strips of whole rows.
  bool tiled = false;
  Index block_width = 0, block_height = 0;

  [[nodiscard]] Index block_row_bytes() const {
    return divide_up<Index>(block_width * samples * bits, 8);
  }
};

class TiffFile {
 public:
  static constexpr Index max_block_bytes = GiB;

  // At its first page.
  explicit TiffFile(std::filesystem::path file);

  // False at the end.
  bool next_page();

  // These are about the current page. `page` refuses one that is no image of single values.
  [[nodiscard]] TiffPage page() const;
  [[nodiscard]] bool is_thumbnail() const;
  [[nodiscard]] std::string description() const;
  // Nothing unless its values are stored as they would be in a raw file.
  [[nodiscard]] std::optional<ArrayLayout> plain_layout() const;

  // Visits the x-y part of the box as plane z. False if the visitor asked to stop.
  bool read(const TiffPage& page, int z, const Box& box, const LineVisitor& visit);

 private:
  struct Closer {
    void operator()(tiff* file) const;
  };

  template <class T>
  [[nodiscard]] T tag(std::uint32_t number, T fallback = 0) const;
  void read_samples_format(TiffPage& page) const;
  void read_block(const TiffPage& page, Cell corner, std::span<std::byte> into);
  [[nodiscard]] Error damaged(const std::string& part) const;

  std::filesystem::path path_;
  std::unique_ptr<tiff, Closer> file_;
};

}  // namespace spillway
