#include "io/input/image.hpp"

#include "io/base/input_stream.hpp"
#include "io/input/slice_files.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

class PlainImage final : public Image {
 public:
  explicit PlainImage(ArrayLayout layout) : layout_(std::move(layout)) {}

  [[nodiscard]] Extent shape() const override { return layout_.shape; }
  [[nodiscard]] ElementType element() const override { return layout_.element; }
  void read(const Box& box, const LineVisitor& visit) override { read_lines(layout_, box, visit); }

 private:
  ArrayLayout layout_;
};

std::string first_bytes(const fs::path& file) { return InputStream(file).read_string(8); }

// Such a file would otherwise be taken for raw values, and its user asked for a shape.
void refuse_other_formats(const fs::path& file, const Setting& table) {
  if (table["shape"]) return;
  const std::string start = first_bytes(file);
  for (const auto& [magic, format] : {std::pair{"\x89PNG", "PNG"},
                                      {"\xFF\xD8\xFF", "JPEG"},
                                      {"BM", "BMP"},
                                      {"\x89HDF", "HDF5"},
                                      {"CDF", "NetCDF"},
                                      {"PK\x03\x04", "zip or .npz"}}) {
    if (!start.starts_with(magic)) continue;
    throw bad_input("{}: is a {} file; save the image as TIFF, .npy or raw values", file.string(),
                    format);
  }
}

// One file for each plane. Only one is open at a time.
class SliceSeries final : public Image {
 public:
  SliceSeries(const std::vector<fs::path>& files, const Setting& table) {
    for (const fs::path& file : files) {
      slices_.push_back({file, plain_layout(file, table)});
      const auto slice = slices_.back().open();
      if (slices_.size() == 1) shape_ = slice->shape(), element_ = slice->element();
      if (slices_.size() == 1)
        voxel_ = slice->voxel_size(), doubtful_axis_ = slice->doubtful_axis();
      require_like_first(*slice, file);
    }
    shape_.z = static_cast<int>(files.size());
    if (const auto problem = extent_problem({shape_.x, shape_.y, shape_.z}); !problem.empty()) {
      throw bad_input("{}: {}", files.front().parent_path().string(), problem);
    }
  }

  [[nodiscard]] Extent shape() const override { return shape_; }
  [[nodiscard]] ElementType element() const override { return element_; }
  [[nodiscard]] VoxelSize voxel_size() const override { return voxel_; }
  [[nodiscard]] std::string doubtful_axis() const override { return doubtful_axis_; }

  void read(const Box& box, const LineVisitor& visit) override {
    const Box part{{box.low[0], box.low[1], 0}, {box.high[0], box.high[1], 1}};
    bool goes_on = true;
    for (int z = box.low[2]; z < box.high[2] && goes_on; ++z) {
      slices_[z].open()->read(part, [&](Cell at, int axis, std::span<const double> values) {
        return goes_on = visit({at[0], at[1], z}, axis, values);
      });
    }
  }

 private:
  struct Slice {
    fs::path file;
    std::optional<ArrayLayout> plain;  // Else it is a TIFF file.

    [[nodiscard]] std::unique_ptr<Image> open() const {
      return plain ? open_plain_image(*plain) : open_tiff_image(file, true);
    }
  };

  static std::optional<ArrayLayout> plain_layout(const fs::path& file, const Setting& table) {
    if (is_tiff(first_bytes(file))) return {};
    if (auto layout = read_npy_layout(file)) return layout;
    refuse_other_formats(file, table);
    const Extent whole = read_raw_shape(file, table);
    return read_raw_layout(file, table, ElementType{}, {whole.x, whole.y, 1});
  }

  void require_like_first(const Image& slice, const fs::path& file) const {
    const Extent n = slice.shape();
    if (n.z > 1) {
      throw bad_input("{}: holds {} planes, but a slice is one; name this file alone as the image",
                      file.string(), n.z);
    }
    if (n == shape_ && slice.element().name() == element_.name()) return;
    throw bad_input(
        "{}: holds {} x {} values of {}, but {} holds {} x {} of {}; move the odd one away",
        file.string(), n.x, n.y, slice.element().name(), slices_.front().file.filename().string(),
        shape_.x, shape_.y, element_.name());
  }

  std::vector<Slice> slices_;
  Extent shape_;
  ElementType element_;
  VoxelSize voxel_;
  std::string doubtful_axis_;
};

}  // namespace

std::unique_ptr<Image> open_plain_image(const ArrayLayout& layout) {
  return std::make_unique<PlainImage>(layout);
}

void warn_of_doubtful_axis(const Setting& source, const Image& image) {
  if (image.doubtful_axis().empty() || image.shape().z == 1) return;
  source.warn(
      "the header calls its {} planes {}, but they are read as slices along z. If that is "
      "right, save it with the axes ZYX; if not, save one of them",
      image.shape().z, image.doubtful_axis());
}

std::unique_ptr<Image> open_image(const Setting& source, const Setting& table) {
  const std::vector<fs::path> files = slice_files(source);
  if (files.size() == 1 && !is_tiff(first_bytes(files[0]))) {
    refuse_other_formats(files[0], table);
    return open_plain_image(read_array_layout(files[0], table, ElementType{}));
  }
  auto image =
      files.size() == 1 ? open_tiff_image(files[0]) : std::make_unique<SliceSeries>(files, table);
  require_as_stated(source.input_path(), table, image->shape(), image->element());
  warn_of_doubtful_axis(source, *image);
  return image;
}

}  // namespace spillway
