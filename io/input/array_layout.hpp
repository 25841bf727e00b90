// How a 3-D array lies in a raw or .npy file.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>

#include "io/deck/deck.hpp"
#include "kernels/common/extent.hpp"

namespace spillway {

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
  // Where the file's compressed part begins, if it has one. `offset` then counts unpacked bytes.
  std::optional<Index> deflated_from;

  [[nodiscard]] Index file_bytes() const { return offset + shape.volume() * element.bytes; }
};

// For an array indexed [z, y, x]; nothing if the file is no .npy. Refuses one that is cut short.
std::optional<ArrayLayout> read_npy_layout(const std::filesystem::path& file);

// The `shape` in `table`, which a raw file needs.
Extent read_raw_shape(const std::filesystem::path& file, const Setting& table);

// Reads `fastest`, `dtype` and `byte_order` from `table`, and checks them against the file's size.
ArrayLayout read_raw_layout(const std::filesystem::path& file, const Setting& table,
                            ElementType usual, Extent shape);

// Either of the two. A raw file has `raw_shape` unless `table` gives one.
ArrayLayout read_array_layout(const std::filesystem::path& file, const Setting& table,
                              ElementType raw_default, std::optional<Extent> raw_shape = {});

// Refuses a `shape` or a `dtype` in `table` that is not the one that the file itself states.
void require_as_stated(const std::filesystem::path& file, const Setting& table, Extent shape,
                       ElementType element);

// Three cell counts within the limits of extent.hpp. They are a file's, unless `axes` swaps them.
Extent read_extent(const Setting& setting, Axes axes = {});

// Why a grid is beyond those limits; empty if it is not.
std::string extent_problem(const std::array<Index, 3>& cells, Axes axes = {});

}  // namespace spillway
