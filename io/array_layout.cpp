#include "io/array_layout.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "io/input_stream.hpp"
#include "io/quantities.hpp"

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

std::string extent_problem(const std::array<Index, 3>& cells) {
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
    return fmt::format("an x-y plane may have at most {} cells; lay the longest axis along z",
                       format_count(max_plane_cells));
  }
  return {};
}

Extent read_extent(const Setting& setting) {
  const auto items = setting.items(3, "three whole numbers, [x, y, z]");
  std::array<Index, 3> n{};
  for (int axis = 0; axis < 3; ++axis) n.at(axis) = items[axis].integer(1, max_axis_cells);
  if (const std::string problem = extent_problem(n); !problem.empty()) {
    throw setting.error("{}", problem);
  }
  return {static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])};
}

ArrayLayout read_array_layout(const Setting& file, const Setting& table, ElementType raw_default,
                              std::optional<Extent> raw_shape) {
  InputStream stream(file.input_file());
  const std::string name = stream.path().string();
  if (const auto layout = read_npy_header(stream)) {
    const Extent& n = layout->shape;
    if (table["shape"] && read_extent(table["shape"]) != n) {
      throw table["shape"].error("{} has the shape [{}, {}, {}] in x, y, z; remove this key", name,
                                 n.x, n.y, n.z);
    }
    if (table["dtype"] && lower_case(table["dtype"].text()) != layout->element.name()) {
      throw table["dtype"].error("{} holds {}; remove this key", name, layout->element.name());
    }
    if (table["fastest"] && read_axis_order(table["fastest"]) != layout->fastest) {
      throw table["fastest"].error("a .npy array is always indexed [z, y, x]; remove this key");
    }
    if (const Index size = stream.size(layout->file_bytes()); size < layout->file_bytes()) {
      throw file.error("{} holds {} bytes, but its header promises {}; copy it again", name, size,
                       layout->file_bytes());
    }
    return *layout;
  }

  if (table["shape"]) raw_shape = read_extent(table["shape"]);
  if (!raw_shape) {
    throw table["shape"].error("is missing; {} is read as raw values, so give [x, y, z]", name);
  }
  ArrayLayout layout{stream.path(), *raw_shape, read_axis_order(table["fastest"]), raw_default};
  if (table["dtype"]) {
    const WordList& names = ElementType::names();
    layout.element =
        ElementType::named(names.at(table["dtype"].choice(names))).value_or(raw_default);
  }
  layout.element.big_endian = table["byte_order"].choice({"little", "big"}, 0) == 1;
  if (const Index size = stream.size(layout.file_bytes()); size != layout.file_bytes()) {
    const Extent& n = layout.shape;
    throw table["shape"].error("{} holds {} bytes, but {} x {} x {} values of {} need {}. {}", name,
                               size, n.x, n.y, n.z, layout.element.name(), layout.file_bytes(),
                               size_hint(layout, size));
  }
  return layout;
}

}  // namespace spillway
