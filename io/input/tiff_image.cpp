// A stack of planes in a TIFF file.
#include "io/base/input_stream.hpp"
#include "io/base/interruption.hpp"
#include "io/input/image.hpp"
#include "io/input/tiff_description.hpp"
#include "io/input/tiff_file.hpp"

namespace spillway {
namespace {

Extent stack_shape(Extent page, Index planes, const std::filesystem::path& file) {
  if (planes > Image::max_slices) {
    throw bad_input("{}: has more than the limit of {} pages; check that it is the right file",
                    file.string(), format_count(Image::max_slices));
  }
  if (const std::string problem = extent_problem({page.x, page.y, planes}); !problem.empty()) {
    throw bad_input("{}: {}", file.string(), problem);
  }
  return {page.x, page.y, static_cast<int>(planes)};
}

class TiffStack final : public Image {
 public:
  TiffStack(const std::filesystem::path& file, bool is_slice) : tiff_(file) {
    while (tiff_.is_thumbnail()) {
      if (tiff_.next_page()) continue;
      throw bad_input("{}: holds only thumbnails; export the image itself", file.string());
    }
    stated_ = describe(tiff_);
    std::optional<ArrayLayout> layout = tiff_.plain_layout(stated_.samples_are_slices);
    do {
      check_interruption();
      if (!tiff_.is_thumbnail()) add_page();
    } while (tiff_.next_page());

    if (shape_.z > stated_.planes && stated_.has_other_images) {
      throw bad_input("{}: holds more than one image series; save one stack to a file",
                      file.string());
    }
    // The description of a slice may be that of the whole stack.
    if (is_slice && !stated_.may_be_truncated) return;
    if (shape_.z < stated_.planes) find_unlisted_planes(std::move(layout));
    if (!unlisted_) order_pages();
  }

  [[nodiscard]] Extent shape() const override { return shape_; }
  [[nodiscard]] ElementType element() const override { return pages_.front().element; }
  [[nodiscard]] VoxelSize voxel_size() const override { return stated_.voxel; }
  [[nodiscard]] std::string doubtful_axis() const override { return stated_.doubtful_axis; }

  void read(const Box& box, const LineVisitor& visit) override {
    if (unlisted_) return read_lines(*unlisted_, box, visit);
    for (int z = box.low[2]; z < box.high[2]; ++z) {
      check_interruption();
      if (!tiff_.read(pages_[z], z, box, visit)) return;
    }
  }

 private:
  void add_page() {
    TiffPage page = tiff_.page(stated_.samples_are_slices);
    for (; page.sample_plane < page.shape.z; ++page.sample_plane) pages_.push_back(page);
    shape_ = stack_shape(page.shape, std::ssize(pages_), tiff_.path());
    const TiffPage& first = pages_.front();
    if (page.shape == first.shape && page.bits == first.bits &&
        page.element.kind == first.element.kind) {
      return;
    }
    throw bad_input(
        "{}: page {} holds {} x {} values of {} bits, but page 1 holds {} x {} of {}; save one "
        "stack to a file",
        tiff_.path().string(), pages_.size(), page.shape.x, page.shape.y, page.bits, first.shape.x,
        first.shape.y, first.bits);
  }

  // ImageJ past 4 GiB, and tifffile if it is asked to, list only the first page. The values of the
  // others follow its own.
  void find_unlisted_planes(std::optional<ArrayLayout> layout) {
    if (layout && stated_.may_be_truncated && shape_.z == 1) {
      shape_ = layout->shape = stack_shape(layout->shape, stated_.planes, tiff_.path());
      const Index bytes = layout->file_bytes();
      if (InputStream(tiff_.path()).size(bytes) >= bytes) unlisted_ = std::move(layout);
    }
    if (unlisted_) return;
    throw bad_input(
        "{}: is truncated: it holds fewer than the {} planes that it describes; copy or export it "
        "again",
        tiff_.path().string(), stated_.planes);
  }

  // A page that the description does not place follows the one before it.
  void order_pages() {
    if (stated_.slice_of_page.empty()) return;
    std::vector<TiffPage> ordered(pages_.size());
    Index slice = -1;
    for (Index i = 0; i < std::ssize(pages_); ++i) {
      const auto placed = stated_.slice_of_page.find(i);
      slice = placed != stated_.slice_of_page.end() ? placed->second : slice + 1;
      if (slice < 0 || slice >= std::ssize(ordered) || ordered[slice].position != 0) {
        throw bad_input("{}: its OME-XML does not give each slice one page; export it again",
                        tiff_.path().string());
      }
      ordered[slice] = pages_[i];
    }
    pages_ = std::move(ordered);
  }

  TiffFile tiff_;
  TiffDescription stated_;
  std::vector<TiffPage> pages_;
  std::optional<ArrayLayout> unlisted_;
  Extent shape_;
};

}  // namespace

bool is_tiff(std::string_view start) {
  using namespace std::string_view_literals;
  // Classic and BigTIFF, in each byte order.
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            start.substr(0, 4)) > 0;
}

std::unique_ptr<Image> open_tiff_image(const std::filesystem::path& file, bool is_slice) {
  return std::make_unique<TiffStack>(file, is_slice);
}

}  // namespace spillway
