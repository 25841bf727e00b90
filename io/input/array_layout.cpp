#include "io/input/array_layout.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "io/base/input_stream.hpp"
#include "io/base/quantities.hpp"

namespace spillway {
namespace {

template <class T>
void decode_as(const std::byte* from, std::span<double> to, bool swap) {
  for (double& value : to) {
    std::array<std::byte, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), from, sizeof(T));
    if (swap) std::ranges::reverse(bytes);
    value = static_cast<double>(std::bit_cast<T>(bytes));
    from += sizeof(T);
  }
}

struct KnownType {
  const char* name;
  char kind;
  int bytes;
  void (*decode)(const std::byte*, std::span<double>, bool);
};

constexpr std::array<KnownType, 11> known_types{{
    {"uint8", 'u', 1, decode_as<std::uint8_t>},
    {"uint16", 'u', 2, decode_as<std::uint16_t>},
    {"uint32", 'u', 4, decode_as<std::uint32_t>},
    {"uint64", 'u', 8, decode_as<std::uint64_t>},
    {"int8", 'i', 1, decode_as<std::int8_t>},
    {"int16", 'i', 2, decode_as<std::int16_t>},
    {"int32", 'i', 4, decode_as<std::int32_t>},
    {"int64", 'i', 8, decode_as<std::int64_t>},
    {"float32", 'f', 4, decode_as<float>},
    {"float64", 'f', 8, decode_as<double>},
    {"bool", 'b', 1, decode_as<std::uint8_t>},
}};

const KnownType* find_type(const ElementType& type) {
  const auto* found = std::ranges::find_if(known_types, [&](const KnownType& t) {
    return t.kind == type.kind && t.bytes == type.bytes;
  });
  return found == known_types.end() ? nullptr : found;
}

std::array<int, 3> read_axis_order(const Setting& setting) {
  const WordList orders{"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
  const std::string& order = orders.at(setting.choice(orders, 0));
  return {order[0] - 'x', order[1] - 'x', order[2] - 'x'};
}

// What else a raw file of this size could be.
std::string size_hint(const ArrayLayout& layout, Index size) {
  const Index cells = layout.shape.volume();
  if (size % cells == 0 && size / cells <= 8 && std::has_single_bit<std::uint64_t>(size / cells)) {
    return fmt::format("It would fit {} B per value; set dtype", size / cells);
  }
  const Index side = std::llround(std::cbrt(size / layout.element.bytes));
  if (side * side * side * layout.element.bytes == size) {
    return fmt::format("It would fit shape = [{0}, {0}, {0}]", side);
  }
  return "Check shape and dtype";
}

}  // namespace

const WordList& ElementType::names() {
  static const WordList names = [] {
    WordList all;
    for (const KnownType& type : known_types) all.emplace_back(type.name);
    return all;
  }();
  return names;
}

std::optional<ElementType> ElementType::named(std::string_view name) {
  for (const KnownType& type : known_types) {
    if (type.name == name) return ElementType{type.kind, type.bytes};
  }
  return {};
}

std::string ElementType::name() const {
  const KnownType* type = find_type(*this);
  return type != nullptr ? type->name : "";
}

void ElementType::decode(const std::byte* from, std::span<double> to) const {
  find_type(*this)->decode(from, to, big_endian != (std::endian::native == std::endian::big));
}

std::string extent_problem(const std::array<Index, 3>& cells, Axes axes) {
  const auto [least, most] = std::ranges::minmax(cells);
  if (least < 1 || most > max_axis_cells) {
    return fmt::format("an axis must have from 1 to {} cells", format_count(max_axis_cells));
  }
  const Index area = cells[0] * cells[1];
  const Index max_cells = Index{1} << cell_index_bits;
  if (area > max_cells / cells[2]) {
    return fmt::format(
        "{:.3g} cells cannot fit: each byte per cell would take {:.3g} bytes; the "
        "limit is {} cells",
        1.0 * area * cells[2], 1.0 * area * cells[2], format_count(max_cells));
  }
  if (area > max_plane_cells) {
    return fmt::format("a plane across {} may have at most {} cells; lay a longer axis that way",
                       axes.name(2), format_count(max_plane_cells));
  }
  return {};
}

Extent read_extent(const Setting& setting, Axes axes) {
  const auto items = setting.items(3, "three whole numbers, [x, y, z]");
  std::array<Index, 3> n{};
  for (int axis = 0; axis < 3; ++axis) n.at(axes(axis)) = items[axis].integer(1, max_axis_cells);
  if (const std::string problem = extent_problem(n, axes); !problem.empty()) {
    throw setting.error("{}", problem);
  }
  return {static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
}

void require_as_stated(const std::filesystem::path& file, const Setting& table, Extent shape,
                       ElementType element) {
  if (table["shape"] && read_extent(table["shape"]) != shape) {
    throw table["shape"].error("{} has the shape [{}, {}, {}] in x, y, z; remove this key",
                               file.string(), shape.x, shape.y, shape.z);
  }
  if (table["dtype"] && lower_case(table["dtype"].text()) != element.name()) {
    throw table["dtype"].error("{} holds {}; remove this key", file.string(), element.name());
  }
}

Extent read_raw_shape(const std::filesystem::path& file, const Setting& table) {
  if (table["shape"]) return read_extent(table["shape"]);
  throw table["shape"].error("is missing; {} is read as raw values, so give [x, y, z]",
                             file.string());
}

ArrayLayout read_raw_layout(const std::filesystem::path& file, const Setting& table,
                            ElementType usual, Extent shape) {
  ArrayLayout layout{file, shape, read_axis_order(table["fastest"]), usual};
  if (table["dtype"]) {
    const WordList& names = ElementType::names();
    layout.element = ElementType::named(names.at(table["dtype"].choice(names))).value_or(usual);
  }
  layout.element.big_endian = table["byte_order"].choice({"little", "big"}, 0) == 1;
  const Index size = InputStream(file).size(layout.file_bytes());
  if (size == layout.file_bytes()) return layout;
  throw table["shape"].error("{} holds {} bytes, but {} x {} x {} values of {} need {}. {}",
                             file.string(), size, shape.x, shape.y, shape.z, layout.element.name(),
                             layout.file_bytes(), size_hint(layout, size));
}

ArrayLayout read_array_layout(const std::filesystem::path& file, const Setting& table,
                              ElementType raw_default, std::optional<Extent> raw_shape) {
  const auto layout = read_npy_layout(file);
  if (!layout) {
    const Extent shape = raw_shape && !table["shape"] ? *raw_shape : read_raw_shape(file, table);
    return read_raw_layout(file, table, raw_default, shape);
  }
  require_as_stated(file, table, layout->shape, layout->element);
  if (table["fastest"] && read_axis_order(table["fastest"]) != layout->fastest) {
    throw table["fastest"].error("a .npy array is always indexed [z, y, x]; remove this key");
  }
  return *layout;
}

}  // namespace spillway
