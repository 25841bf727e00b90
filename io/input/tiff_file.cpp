#include "io/input/tiff_file.hpp"

#include <tiffio.h>

#include <bit>
#include <cstdio>
#include <utility>

#include "io/input/unpacked_file.hpp"

namespace spillway {
namespace {

// libtiff would print this itself. Its handlers are global before version 4.5.
thread_local std::array<char, 200> last_tiff_error;

void note_tiff_error(const char* /*module*/, const char* format, va_list arguments) {
  std::vsnprintf(last_tiff_error.data(), last_tiff_error.size(), format, arguments);
}

// The samples of a block's row, from pixel `first` on.
void decode_samples(const TiffPage& page, const std::byte* row, Index first, std::span<double> to) {
  Index bit = first * page.samples * page.bits;
  if (page.bits >= 8) return page.element.decode(row + bit / 8, to);
  for (double& value : to) {
    const int shift = 8 - page.bits - static_cast<int>(bit % 8);
    value = (std::to_integer<int>(row[bit / 8]) >> shift) & ((1 << page.bits) - 1);
    bit += page.bits;
  }
}

// Leaves one value for each pixel. False if a pixel is not grey.
bool keep_grey_levels(const TiffPage& page, std::vector<double>& samples) {
  if (page.samples == 1) return true;
  const Index pixels = std::ssize(samples) / page.samples;
  for (Index i = 0; i < pixels; ++i) {
    const double* pixel = &samples[i * page.samples];
    if (page.colours > 1 && (pixel[1] != pixel[0] || pixel[2] != pixel[0])) return false;
    samples[i] = pixel[0];
  }
  samples.resize(pixels);
  return true;
}

}  // namespace

void TiffFile::Closer::operator()(tiff* file) const { TIFFClose(file); }

TiffFile::TiffFile(std::filesystem::path file) : path_(std::move(file)) {
  TIFFSetErrorHandler(note_tiff_error);
  TIFFSetWarningHandler(nullptr);  // Scanners add tags of their own, and each would draw one.
  last_tiff_error = {};
  // Not mapped, so that a large file does not count as memory in use.
  file_.reset(TIFFOpen(UnpackedFile(path_).name().c_str(), "rm"));
  if (!file_) throw damaged("its header");
}

template <class T>
T TiffFile::tag(std::uint32_t number, T fallback) const {
  TIFFGetFieldDefaulted(file_.get(), number, &fallback);
  return fallback;
}

Error TiffFile::damaged(const std::string& part) const {
  return bad_input("{}: {} cannot be read ({}); copy or export the file again", path_.string(),
                   part, last_tiff_error[0] != 0 ? last_tiff_error.data() : "it is damaged");
}

bool TiffFile::next_page() {
  if (TIFFLastDirectory(file_.get()) != 0) return false;
  const Index number = Index{TIFFCurrentDirectory(file_.get())} + 2;
  if (TIFFReadDirectory(file_.get()) == 0) throw damaged(fmt::format("page {}", number));
  return true;
}

bool TiffFile::is_thumbnail() const {
  return (tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

std::string TiffFile::description() const { return tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""); }

int TiffFile::samples() const {
  return std::max<int>(1, tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL));
}

bool TiffFile::has_sample_planes() const {
  return samples() > 1 && tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG;
}

Index TiffFile::page_values(bool of_all_samples) const {
  const auto side = [&](std::uint32_t number) {
    return std::min<Index>(tag<std::uint32_t>(number), max_axis_cells / 2);  // Against overflow.
  };
  return side(TIFFTAG_IMAGEWIDTH) * side(TIFFTAG_IMAGELENGTH) * (of_all_samples ? samples() : 1);
}

TiffFile::PixelSize TiffFile::pixel_size() const {
  const auto side = [&](std::uint32_t number) {
    const double resolution = tag<float>(number, 1);
    return resolution > 0 ? 1 / resolution : 0;
  };
  return {side(TIFFTAG_XRESOLUTION), side(TIFFTAG_YRESOLUTION),
          tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT) == RESUNIT_CENTIMETER};
}

void TiffFile::read_samples_format(TiffPage& page, bool samples_are_slices) const {
  page.bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  page.samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const auto format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const char kind = format <= SAMPLEFORMAT_VOID ? "?uifu"[format] : '?';
  page.element = {kind, std::max(page.bits / 8, 1), std::endian::native == std::endian::big};
  if (!std::has_single_bit<unsigned>(page.bits) || page.element.name().empty() ||
      (page.bits < 8 && kind != 'u')) {
    throw bad_input("{}: has {}-bit samples of TIFF format {}; save it with 1, 8, 16 or 32 bits",
                    path_.string(), page.bits, format);
  }

  if (samples_are_slices && has_sample_planes()) {
    page.shape.z = std::exchange(page.samples, 1);
    return;
  }
  const auto meaning = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  page.colours = meaning == PHOTOMETRIC_RGB ? 3 : 1;
  const bool is_interleaved = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  const int transparency = page.samples - page.colours;
  if (meaning > PHOTOMETRIC_PALETTE || transparency < 0 || transparency > 1 ||
      (page.samples > 1 && !is_interleaved) || tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw bad_input(
        "{}: has colours or layers in one page; save it in greyscale, a slice to a page "
        "(in tifffile, with photometric=\"minisblack\")",
        path_.string());
  }
}

TiffPage TiffFile::page(bool samples_are_slices) const {
  const Index width = tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const Index height = tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  if (const std::string problem = extent_problem({width, height, 1}); !problem.empty()) {
    throw bad_input("{}: has a page of {} x {} pixels, but {}", path_.string(), width, height,
                    problem);
  }
  TiffPage page{.position = static_cast<Index>(TIFFCurrentDirOffset(file_.get())),
                .shape = {static_cast<int>(width), static_cast<int>(height), 1},
                .tiled = TIFFIsTiled(file_.get()) != 0};
  read_samples_format(page, samples_are_slices);
  page.block_width = page.tiled ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
  page.block_height = page.tiled
                          ? tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                          : std::min<Index>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
  if (page.block_width == 0 || page.block_height == 0) throw damaged("its header");
  if (page.block_row_bytes() > max_block_bytes / page.block_height) {
    throw bad_input("{}: has strips or tiles over the limit of {} MiB; save it with smaller ones",
                    path_.string(), format_count(max_block_bytes / MiB));
  }
  return page;
}

std::optional<ArrayLayout> TiffFile::plain_layout(bool samples_are_slices) const {
  const TiffPage current = page(samples_are_slices);
  const auto* offsets = tag<const std::uint64_t*>(TIFFTAG_STRIPOFFSETS, nullptr);
  constexpr std::uint64_t beyond_any_file = std::uint64_t{1} << 60;
  if (current.tiled || current.bits < 8 || current.samples > 1 || offsets == nullptr ||
      *offsets > beyond_any_file || tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE) {
    return {};
  }
  ArrayLayout layout{path_, current.shape, {0, 1, 2}, current.element, Index(*offsets)};
  layout.element.big_endian = TIFFIsBigEndian(file_.get()) != 0;
  return layout;
}

void TiffFile::read_block(const TiffPage& page, Cell corner, std::span<std::byte> into) {
  const auto [x, y, z] = corner;
  tiff* file = file_.get();
  const Index size = std::ssize(into);
  const auto plane = static_cast<std::uint16_t>(page.sample_plane);
  const Index count =
      page.tiled
          ? TIFFReadEncodedTile(file, TIFFComputeTile(file, x, y, 0, plane), into.data(), size)
          : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, y, plane), into.data(), size);
  if (count != size) throw damaged(fmt::format("page {}", z + 1));
}

bool TiffFile::read(const TiffPage& page, int z, const Box& box, const LineVisitor& visit) {
  if (TIFFSetSubDirectory(file_.get(), page.position) == 0) {
    throw damaged(fmt::format("page {}", z + 1));
  }
  const Index width = page.block_width, height = page.block_height;
  const Index row_bytes = page.block_row_bytes();
  // Zeroed as it is touched, so a header that promises more than the file holds costs nothing.
  const std::unique_ptr<std::byte, void (*)(void*)> block(
      static_cast<std::byte*>(std::calloc(height, row_bytes)), std::free);
  if (!block) throw std::bad_alloc();
  std::vector<double> values;
  for (Index top = box.low[1] / height * height; top < box.high[1]; top += height) {
    const Index rows = page.tiled ? height : std::min(height, page.shape.y - top);
    for (Index left = box.low[0] / width * width; left < box.high[0]; left += width) {
      read_block(page, {int(left), int(top), z}, {block.get(), std::size_t(rows * row_bytes)});
      const Index x = std::max<Index>(left, box.low[0]);
      const Index pixels = std::min<Index>(left + width, box.high[0]) - x;
      for (Index y = std::max<Index>(top, box.low[1]); y < std::min<Index>(top + rows, box.high[1]);
           ++y) {
        values.resize(pixels * page.samples);
        decode_samples(page, block.get() + (y - top) * row_bytes, x - left, values);
        if (!keep_grey_levels(page, values)) {
          throw bad_input(
              "{}: page {} is in colour; save the image in greyscale (in tifffile, with "
              "photometric=\"minisblack\")",
              path_.string(), z + 1);
        }
        if (!visit({int(x), int(y), z}, 0, values)) return false;
      }
    }
  }
  return true;
}

}  // namespace spillway
