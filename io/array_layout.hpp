// How a 3-D array lies in a raw or .npy file.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>

#include "io/deck.hpp"
#include "kernels/common/extent.hpp"

namespace spillway {

class InputStream;

struct ElementType {
  char kind = 'u';  // As in NumPy: b(ool), u(nsigned), i(nteger) or f(loat).
  int bytes = 1;
  bool big_endian = false;

  // From a name such as "uint16"; nothing if it is not one of `names()`.
  static std::optional<ElementType> named(std::string_view name);
  static const WordList& names();
  [[nodiscard]] std::string name() const;

  void decode(const std::byte* from, std::span<double> to) const;
};

struct ArrayLayout {
  std::filesystem::path file;
  Extent shape;
  std::array<int, 3> fastest{0, 1, 2};  // The axes, fastest first.
  ElementType element;
  Index offset = 0;

  [[nodiscard]] Index file_bytes() const { return offset + shape.volume() * element.bytes; }
};

// The layout in a .npy header, for an array indexed [z, y, x]; nothing if the file is no .npy.
std::optional<ArrayLayout> read_npy_header(InputStream& stream);

// Reads `shape`, `fastest`, `dtype` and `byte_order` from `table`, as far as `file` does not say
// them itself, and checks them against its size. A raw file needs `shape` or `raw_shape`.
ArrayLayout read_array_layout(const Setting& file, const Setting& table, ElementType raw_default,
                              std::optional<Extent> raw_shape = {});

// Three cell counts within the limits of extent.hpp.
Extent read_extent(const Setting& setting);

// Why a grid is beyond those limits; empty if it is not.
std::string extent_problem(const std::array<Index, 3>& cells);

}  // namespace spillway
