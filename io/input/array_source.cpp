#include "io/input/array_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/base/input_stream.hpp"
#include "io/input/image.hpp"
#include "io/input/segy.hpp"

namespace spillway {
namespace {

// A raw or .npy file.
class PlainArray final : public StoredArray {
 public:
  explicit PlainArray(ArrayLayout layout) : layout_(std::move(layout)), stream_(layout_.file) {}

  void read(const Box& box, const LineVisitor& visit) override {
    read_lines(stream_, layout_, box, visit);
  }

  [[nodiscard]] bool keeps_layers_together(int axis) const override {
    return layout_.fastest[2] == axis;
  }

  [[nodiscard]] std::unique_ptr<StoredArray> with_bytes_swapped() const override {
    if (layout_.offset > 0 || layout_.element.bytes == 1) return {};
    ArrayLayout other = layout_;
    other.element.big_endian = !other.element.big_endian;
    return std::make_unique<PlainArray>(other);
  }

 private:
  ArrayLayout layout_;
  InputStream stream_;
};

std::unique_ptr<StoredArray> open_plain_array(const Setting& table, Extent cells) {
  ArrayLayout layout = read_array_layout(table["file"].input_file(), table, {'f', 4}, cells);
  const Extent n = layout.shape;
  if (layout.offset > 0) {
    require_shape(table["file"], {n.z, n.y, n.x}, cells);
  } else if (n != cells) {
    throw table["shape"].error("is [{}, {}, {}], but grid.cells is [{}, {}, {}]; make them equal",
                               n.x, n.y, n.z, cells.x, cells.y, cells.z);
  }
  layout.shape = cells;
  return std::make_unique<PlainArray>(layout);
}

class TiffArray final : public StoredArray {
 public:
  TiffArray(const Setting& table, const Grid& grid)
      : image_(open_tiff_image(table["file"].input_file())) {
    const Extent n = image_->shape();
    require_as_stated(table["file"].input_file(), table, n, image_->element());
    warn_of_doubtful_axis(table["file"], *image_);
    Point spacing = grid.spacing;
    for (int a = 0; a < 3; ++a) spacing[a] = n[a] > 1 ? spacing[a] : 0;
    if (!image_->voxel_size().fits(spacing)) {
      table["file"].warn(
          "its header gives a voxel spacing of {}, but grid.spacing is {:.6g}, so the "
          "field is stretched. Correct grid.spacing, or resample the image",
          image_->voxel_size().text(), fmt::join(grid.spacing, " x "));
    }
    if (n == grid.cells) return;
    throw table["file"].error(
        "{} holds {} page(s) of {} x {} pixels; set grid.cells to [{}, {}, {}]",
        table["file"].input_file().string(), n.z, n.x, n.y, n.x, n.y, n.z);
  }

  void read(const Box& box, const LineVisitor& visit) override { image_->read(box, visit); }

  [[nodiscard]] bool keeps_layers_together(int axis) const override { return axis == 2; }

 private:
  std::unique_ptr<Image> image_;
};

class SweptArray final : public ArraySource {
 public:
  SweptArray(std::unique_ptr<StoredArray> stored, const Grid& grid)
      : stored_(std::move(stored)), grid_(grid) {}

  void read(PlaneRange planes, const LineVisitor& visit) override {
    const Axes axes = grid_.axes;
    stored_->read(axes(Box{{0, 0, planes.begin}, {grid_.cells.x, grid_.cells.y, planes.end}}),
                  [&](Cell at, int axis, std::span<const double> values) {
                    return visit(axes(at), axes(axis), values);
                  });
  }

  [[nodiscard]] bool keeps_planes_together() const override {
    return stored_->keeps_layers_together(grid_.axes(2));
  }

  [[nodiscard]] std::unique_ptr<ArraySource> with_bytes_swapped() const override {
    auto other = stored_->with_bytes_swapped();
    return other ? std::make_unique<SweptArray>(std::move(other), grid_) : nullptr;
  }

 private:
  std::unique_ptr<StoredArray> stored_;
  Grid grid_;
};

std::unique_ptr<StoredArray> open_stored_array(const Setting& table, const Grid& grid,
                                               std::optional<int> component) {
  const Extent cells = grid.cells;
  const ArrayFormat format = format_of_array(table);
  if (format == ArrayFormat::hdf5) return open_hdf5_array(table, cells, component);
  if (component) {
    throw table.error("only an HDF5 dataset can hold vectors; give a list of three fields");
  }
  if (format == ArrayFormat::tiff) return std::make_unique<TiffArray>(table, grid);
  if (format == ArrayFormat::segy) return open_segy_model(table, grid);
  return open_plain_array(table, cells);
}

}  // namespace

void require_shape(const Setting& file, std::vector<Index> sizes, Extent cells) {
  const std::string found = fmt::format("{}", fmt::join(sizes, ", "));
  std::vector<Index> wanted{cells.z, cells.y, cells.x};
  std::erase(sizes, 1);
  std::erase(wanted, 1);
  if (sizes == wanted) return;
  throw file.error(
      "{} holds an array of shape ({}), but grid.cells = [{}, {}, {}] needs ({}, {}, {}), since "
      "arrays are indexed [z, y, x]; {}",
      file.input_file().string(), found, cells.x, cells.y, cells.z, cells.z, cells.y, cells.x,
      std::ranges::is_permutation(sizes, wanted)
          ? "transpose the array"
          : "change grid.cells or the array, or give the file its spacing");
}

ArrayFormat format_of_array(const Setting& table) {
  const std::filesystem::path file = table["file"].input_file();
  const std::string start = InputStream(file).read_string(segy::file_header_bytes);
  if (start.starts_with("\x89HDF") || table["dataset"]) return ArrayFormat::hdf5;
  if (is_tiff(start)) return ArrayFormat::tiff;
  const bool is_plain = start.starts_with("\x93NUMPY") || table["dtype"] || table["byte_order"];
  const bool is_segy = segy::has_its_extension(file) || (!is_plain && segy::looks_like_it(start));
  return is_segy ? ArrayFormat::segy : ArrayFormat::plain;
}

void allow_array_keys(const Setting& table) {
  table.allow({"file", "dataset", "shape", "fastest", "dtype", "byte_order", "inline_byte",
               "crossline_byte", "trace_order", "spacing", "origin"});
}

std::unique_ptr<ArraySource> open_array(const Setting& table, const Grid& grid,
                                        std::optional<int> component) {
  allow_array_keys(table);
  if (component) component = grid.axes(*component);
  return std::make_unique<SweptArray>(open_stored_array(table, grid.in_users_axes(), component),
                                      grid);
}

}  // namespace spillway
