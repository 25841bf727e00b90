// The header of NumPy's .npy format, versions 1 to 3: a magic string, a length, and a Python
// dictionary with the keys descr, fortran_order and shape.
#include <charconv>

#include "io/base/input_stream.hpp"
#include "io/base/quantities.hpp"
#include "io/input/array_layout.hpp"

namespace spillway {
namespace {

constexpr Index max_header_bytes = 64 * KiB;

// The text from the value of `key` on, with spaces already removed.
std::string_view value_of(std::string_view header, const std::string& key) {
  const std::size_t at = header.find("'" + key + "':");
  if (at == std::string_view::npos) throw bad_input("its header has no '{}'", key);
  return header.substr(at + key.size() + 3);
}

ElementType parse_type(std::string_view descr) {
  ElementType type{'?'};
  if (descr.size() > 4 && descr[0] == '\'' && descr[4] == '\'') {
    type = {descr[2], descr[3] - '0', descr[1] == '>'};
  }
  if (type.name().empty()) {
    throw bad_input("its dtype is not one of {}", one_of(ElementType::names()));
  }
  return type;
}

// Returns x, y, z. An array of fewer than three dimensions is one cell thick in the rest.
Extent parse_shape(std::string_view tuple) {
  std::vector<Index> sizes;
  const char* at = tuple.data();
  const char* end = at + tuple.size();
  while (at != end && (*at == '(' || *at == ',')) {
    Index size = 0;
    const auto parsed = std::from_chars(at + 1, end, size);
    if (parsed.ec != std::errc{}) break;
    sizes.insert(sizes.begin(), size);
    at = parsed.ptr + (parsed.ptr != end && *parsed.ptr == 'L' ? 1 : 0);
  }
  if (sizes.empty() || sizes.size() > 3) {
    throw bad_input("its array has {} dimensions, not 3", sizes.size());
  }
  sizes.resize(3, 1);
  if (const auto problem = extent_problem({sizes[0], sizes[1], sizes[2]}); !problem.empty()) {
    throw bad_input("{}", problem);
  }
  return {static_cast<int>(sizes[0]), static_cast<int>(sizes[1]), static_cast<int>(sizes[2])};
}

std::optional<ArrayLayout> read_npy_header(InputStream& stream) {
  const std::string magic = stream.read_string(8);
  if (magic.size() < 8 || !magic.starts_with("\x93NUMPY")) return {};
  const int length_bytes = magic[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  stream.read(std::as_writable_bytes(std::span(&length, 1)).first(length_bytes));
  try {
    if (length > max_header_bytes) {
      throw bad_input("its header has {} bytes; the limit is {}", length, max_header_bytes);
    }
    std::string header = stream.read_string(length);
    std::erase(header, ' ');
    std::ranges::replace(header, '"', '\'');
    ArrayLayout layout{.file = stream.path(),
                       .shape = parse_shape(value_of(header, "shape")),
                       .element = parse_type(value_of(header, "descr")),
                       .offset = 8 + length_bytes + Index{length}};
    if (value_of(header, "fortran_order").starts_with("True")) layout.fastest = {2, 1, 0};
    return layout;
  } catch (const Error& error) {
    throw bad_input("{}: {}; save a 3-D array of numbers with numpy.save", stream.path().string(),
                    error.what());
  }
}

}  // namespace

std::optional<ArrayLayout> read_npy_layout(const std::filesystem::path& file) {
  InputStream stream(file);
  auto layout = read_npy_header(stream);
  if (!layout) return {};
  if (const Index size = stream.size(layout->file_bytes()); size < layout->file_bytes()) {
    throw bad_input("{}: holds {} bytes, but its header promises {}; copy it again", file.string(),
                    size, layout->file_bytes());
  }
  return layout;
}

}  // namespace spillway
