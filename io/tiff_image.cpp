// A stack of planes in a TIFF file.
#include <charconv>

#include "io/image.hpp"
#include "io/input_stream.hpp"
#include "io/interruption.hpp"
#include "io/tiff_file.hpp"

namespace spillway {
namespace {

// The whole number that follows `label`; 1 if there is none.
Index count_after(std::string_view text, std::string_view label) {
  Index count = 1;
  if (const std::size_t at = text.find(label); at != std::string_view::npos) {
    std::from_chars(text.data() + at + label.size(), text.data() + text.size(), count);
  }
  return count;
}

// ImageJ, and tifffile in its truncated form, count the planes in the first page's description.
Index described_planes(const std::string& description, const std::filesystem::path& file) {
  if (description.find(R"("truncated": true)") != std::string::npos) {
    return count_after(description, R"("shape": [)");
  }
  if (!description.starts_with("ImageJ=")) return 1;
  // A plain stack may be labelled as any one of these.
  const std::array counts{count_after(description, "\nchannels="),
                          count_after(description, "\nslices="),
                          count_after(description, "\nframes=")};
  if (std::ranges::count_if(counts, [](Index count) { return count > 1; }) > 1) {
    throw bad_input(
        "{}: is a hyperstack of {} channel(s), {} slice(s) and {} frame(s); save one channel of "
        "one frame",
        file.string(), counts[0], counts[1], counts[2]);
  }
  return count_after(description, "\nimages=");
}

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

class TiffPages final : public Image {
 public:
  TiffPages(TiffFile tiff, const std::filesystem::path& file) : tiff_(std::move(tiff)) {
    do {
      if (!tiff_.is_thumbnail()) add(tiff_.page(), file);
    } while (tiff_.next_page());
    if (pages_.empty()) {
      throw bad_input("{}: holds only thumbnails; export the image itself", file.string());
    }
  }

  [[nodiscard]] Extent shape() const override { return shape_; }
  [[nodiscard]] ElementType element() const override { return pages_.front().element; }

  void read(const Box& box, const LineVisitor& visit) override {
    for (int z = box.low[2]; z < box.high[2]; ++z) {
      check_interruption();
      if (!tiff_.read(pages_[z], z, box, visit)) return;
    }
  }

 private:
  void add(const TiffPage& page, const std::filesystem::path& file) {
    pages_.push_back(page);
    shape_ = stack_shape(page.shape, std::ssize(pages_), file);
    const TiffPage& first = pages_.front();
    if (page.shape == first.shape && page.bits == first.bits &&
        page.element.kind == first.element.kind) {
      return;
    }
    throw bad_input(
        "{}: page {} holds {} x {} values of {} bits, but page 1 holds {} x {} of {}; save one "
        "stack to a file",
        file.string(), pages_.size(), page.shape.x, page.shape.y, page.bits, first.shape.x,
        first.shape.y, first.bits);
  }

  TiffFile tiff_;
  std::vector<TiffPage> pages_;
  Extent shape_;
};

}  // namespace

bool is_tiff(std::string_view start) {
  using namespace std::string_view_literals;
  // Classic and BigTIFF, in each byte order.
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                            start.substr(0, 4)) > 0;
}

std::unique_ptr<Image> open_tiff_image(const std::filesystem::path& file) {
  TiffFile tiff(file);
  const Index described = described_planes(tiff.description(), file);
  std::optional<ArrayLayout> layout = described > 1 ? tiff.plain_layout() : std::nullopt;
  auto pages = std::make_unique<TiffPages>(std::move(tiff), file);
  if (described <= pages->shape().z) return pages;

  // Past 4 GiB, ImageJ lists only the first page, and the others' values follow its own.
  if (layout && pages->shape().z == 1) {
    layout->shape = stack_shape(layout->shape, described, file);
    const Index bytes = layout->file_bytes();
    if (InputStream(file).size(bytes) >= bytes) return open_plain_image(*layout);
  }
  throw bad_input("{}: holds fewer than the {} planes that it describes; copy or export it again",
                  file.string(), described);
}

}  // namespace spillway
