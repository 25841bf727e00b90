#include "io/input/tiff_description.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "io/input/image.hpp"

namespace spillway {
namespace {

// Counts are kept small enough to multiply. One past the limit is refused later.
Index plane_count(double stated) {
  return stated >= 1 ? static_cast<Index>(std::min(stated, Image::max_slices + 1.0)) : 1;
}

// Writers often label the slices of a plain stack as channels, so one axis of any name is read as
// z.
void set_axes(TiffDescription& stack, const TiffFile& tiff, Index channels, Index slices,
              Index frames) {
  constexpr Index most_real_channels = 4;
  stack.planes = channels * slices * frames;
  if (stack.planes > std::max({channels, slices, frames})) {
    throw bad_input(
        "{}: is a hyperstack of {} channel(s), {} slice(s) and {} frame(s); save one channel of "
        "one time frame",
        tiff.path().string(), channels, slices, frames);
  }
  if (frames > 1) stack.doubtful_axis = "time frames";
  if (channels > 1 && channels <= most_real_channels) stack.doubtful_axis = "channels";
}

// The result is in metres only if the unit of every side is known.
VoxelSize voxel_in(const Point& sides, const std::array<std::string, 3>& units) {
  VoxelSize voxel{.in_metres = std::ranges::all_of(
                      units, [](const std::string& unit) { return metres_in(unit) > 0; })};
  for (int a = 0; a < 3; ++a) {
    const double side = sides[a] * (voxel.in_metres ? metres_in(units[a]) : 1);
    if (std::isfinite(side) && side > 0) voxel.sides[a] = side;
  }
  return voxel;
}

// From the resolution tags, in `unit` if the description has one. Dots per inch, and as few per
// centimetre as a printer has, say nothing of a scan's size.
VoxelSize tagged_voxel(const TiffFile& tiff, double depth, std::string unit) {
  constexpr double finest_print = 1.0 / 250;
  const auto [width, height, in_centimetres] = tiff.pixel_size();
  if (unit.empty() && in_centimetres && width < finest_print) unit = "cm", depth = 0;
  return voxel_in({width, height, depth}, {unit, unit, unit});
}

TiffDescription describe_imagej(const TiffFile& tiff, std::string_view text) {
  const auto word = [&](const char* key, const std::string& fallback = "") {
    const std::string label = fmt::format("\n{}=", key);
    const std::size_t at = text.find(label);
    if (at == std::string_view::npos) return fallback;
    const std::string_view rest = text.substr(at + label.size());
    return std::string(rest.substr(0, rest.find_first_of("\r\n")));
  };
  const auto number = [&](const char* key) {
    const std::string digits = word(key);
    double value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return std::abs(value);
  };
  TiffDescription stack{.may_be_truncated = true};
  set_axes(stack, tiff, plane_count(number("channels")), plane_count(number("slices")),
           plane_count(number("frames")));
  stack.planes = plane_count(number("images"));
  const std::string unit = word("unit");
  const auto [width, height, in_centimetres] = tiff.pixel_size();
  stack.voxel = unit.empty() ? tagged_voxel(tiff, number("spacing"), "")
                             : voxel_in({width, height, number("spacing")},
                                        {unit, word("yunit", unit), word("zunit", unit)});
  return stack;
}

// The elements of this name, whatever prefix their namespace has.
std::vector<pugi::xml_node> ome_children(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

TiffDescription describe_ome(const TiffFile& tiff, const std::string& text) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_string(text.c_str()); !parsed) {
    throw bad_input("{}: its OME-XML cannot be read ({}); export the file again",
                    tiff.path().string(), parsed.description());
  }
  const auto images = ome_children(document.document_element(), "Image");
  const auto all_pixels = images.empty() ? images : ome_children(images.front(), "Pixels");
  if (all_pixels.empty()) return {.voxel = tagged_voxel(tiff, 0, "")};
  const pugi::xml_node pixels = all_pixels.front();
  const auto size = [&](const char* key) { return plane_count(pixels.attribute(key).as_double()); };

  TiffDescription stack;
  // SizeC counts each colour of an RGB page.
  set_axes(stack, tiff, divide_up<Index>(size("SizeC"), tiff.samples()), size("SizeZ"),
           size("SizeT"));
  stack.has_other_images = images.size() > 1 && stack.planes > 1;
  for (const pugi::xml_node& run : ome_children(pixels, "TiffData")) {
    if (size("SizeZ") == 1 || run.attribute("IFD").empty()) continue;
    stack.slice_of_page[run.attribute("IFD").as_int()] = run.attribute("FirstZ").as_int();
  }
  Point sides{};
  std::array<std::string, 3> units;
  for (int a = 0; a < 3; ++a) {
    const std::string key = fmt::format("PhysicalSize{}", "XYZ"[a]);
    sides[a] = pixels.attribute(key.c_str()).as_double();
    units[a] = pixels.attribute((key + "Unit").c_str()).as_string("um");
  }
  stack.voxel = sides == Point{} ? tagged_voxel(tiff, 0, "") : voxel_in(sides, units);
  return stack;
}

// tifffile notes the shape of the array that it was given, and may name the axes. The last axes
// make up a page.
TiffDescription describe_shaped(const TiffFile& tiff, const nlohmann::json& notes) {
  const auto text = [&](const char* key) {
    return notes.contains(key) && notes[key].is_string() ? notes[key].get<std::string>() : "";
  };
  const bool has_spacing = notes.contains("spacing") && notes["spacing"].is_number();
  TiffDescription stack{
      .may_be_truncated = notes.contains("truncated") && notes["truncated"] == true,
      .voxel = tagged_voxel(tiff, has_spacing ? notes["spacing"].get<double>() : 0, text("unit"))};
  stack.has_other_images = stack.may_be_truncated;

  std::vector<double> shape;
  for (const nlohmann::json& size : notes["shape"])
    shape.push_back(size.is_number() ? size.get<double>() : 0);
  std::string axes = lower_case(text("axes"));
  if (axes.size() != shape.size()) axes.assign(shape.size(), 'q');
  const auto page_values = static_cast<double>(tiff.page_values(!tiff.has_sample_planes()));
  std::size_t leading = shape.size();
  double values = 1;
  while (leading > 0 && values < page_values) values *= shape[--leading];
  // A program that crops a stack may leave its description as it was.
  if (values != page_values) return {.voxel = stack.voxel};

  for (std::size_t i = 0; i < leading; ++i) {
    if (shape[i] <= 1) continue;
    if (stack.planes > 1) {
      throw bad_input(
          "{}: holds an array of shape ({}), which has channels or time frames as well as slices; "
          "save one channel of one time frame",
          tiff.path().string(), fmt::join(shape, ", "));
    }
    stack.planes = plane_count(shape[i]);
    stack.samples_are_slices = tiff.has_sample_planes() && axes[i] != 's' && axes[i] != 'c';
    if (axes[i] == 't') stack.doubtful_axis = "time frames";
    if (axes[i] == 'c') stack.doubtful_axis = "channels";
  }
  return stack;
}

}  // namespace

TiffDescription describe(const TiffFile& tiff) {
  const std::string text = tiff.description();
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO="))
    return describe_imagej(tiff, text);
  if (text.starts_with('<') && text.find("OME>") != std::string::npos)
    return describe_ome(tiff, text);
  const auto notes = nlohmann::json::parse(text, nullptr, false);
  if (notes.contains("shape") && notes["shape"].is_array()) return describe_shaped(tiff, notes);
  return {.voxel = tagged_voxel(tiff, 0, "")};
}

}  // namespace spillway
