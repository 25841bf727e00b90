// The one home of libtiff calls.
#pragma once

#include <memory>

#include "io/base/quantities.hpp"
#include "io/input/array_reader.hpp"

struct tiff;  // NOLINT(readability-identifier-naming): libtiff's name.

namespace spillway {

struct TiffPage {
  Index position = 0;    // Of its directory in the file.
  Extent shape;          // It is more than 1 deep if its colour planes are slices.
  int sample_plane = 0;  // The colour plane that is read.
  ElementType element;   // Samples of fewer than 8 bits count as uint8.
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
  [[nodiscard]] TiffPage page(bool samples_are_slices) const;
  [[nodiscard]] bool is_thumbnail() const;
  [[nodiscard]] std::string description() const;
  // Nothing unless its values are stored as they would be in a raw file.
  [[nodiscard]] std::optional<ArrayLayout> plain_layout(bool samples_are_slices) const;
  [[nodiscard]] int samples() const;
  // Whether it has several samples for each pixel, stored a plane at a time.
  [[nodiscard]] bool has_sample_planes() const;
  [[nodiscard]] Index page_values(bool of_all_samples) const;

  // From the resolution tags. A side is 1 if its tag is absent.
  struct PixelSize {
    double width, height;
    bool in_centimetres;
  };
  [[nodiscard]] PixelSize pixel_size() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Visits the x-y part of the box as plane z. False if the visitor asked to stop.
  bool read(const TiffPage& page, int z, const Box& box, const LineVisitor& visit);

 private:
  struct Closer {
    void operator()(tiff* file) const;
  };

  template <class T>
  [[nodiscard]] T tag(std::uint32_t number, T fallback = 0) const;
  void read_samples_format(TiffPage& page, bool samples_are_slices) const;
  void read_block(const TiffPage& page, Cell corner, std::span<std::byte> into);
  [[nodiscard]] Error damaged(const std::string& part) const;

  std::filesystem::path path_;
  std::unique_ptr<tiff, Closer> file_;
};

}  // namespace spillway
