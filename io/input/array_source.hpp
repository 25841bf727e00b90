// A file that holds one value for each cell of a grid, in any of the formats that fields come in.
#pragma once

#include <memory>

#include "io/base/grid.hpp"
#include "io/input/array_reader.hpp"

namespace spillway {

class ArraySource {
 public:
  virtual ~ArraySource() = default;

  // Visits the cells of the planes in the order of the file.
  virtual void read(PlaneRange planes, const LineVisitor& visit) = 0;

  // Whether a few planes can be read without passing over the whole file.
  [[nodiscard]] virtual bool keeps_planes_together() const = 0;

  // The same file in the other byte order; null if the file states its own.
  [[nodiscard]] virtual std::unique_ptr<ArraySource> with_bytes_swapped() const { return {}; }
};

// The same as it lies in the file, with the user's axes.
class StoredArray {
 public:
  virtual ~StoredArray() = default;

  virtual void read(const Box& box, const LineVisitor& visit) = 0;
  // Whether a few layers across an axis can be read without passing over the whole file.
  [[nodiscard]] virtual bool keeps_layers_together(int axis) const = 0;
  [[nodiscard]] virtual std::unique_ptr<StoredArray> with_bytes_swapped() const { return {}; }
};

// A plain array is a raw or a .npy file.
enum class ArrayFormat : std::uint8_t { hdf5, tiff, segy, plain };

ArrayFormat format_of_array(const Setting& table);

void allow_array_keys(const Setting& table);

// `table` is the deck's { file, ... }. Refuses a shape other than the grid's. `component` picks one
// of an array of vectors.
std::unique_ptr<ArraySource> open_array(const Setting& table, const Grid& grid,
                                        std::optional<int> component);

std::unique_ptr<StoredArray> open_hdf5_array(const Setting& table, Extent cells,
                                             std::optional<int> component);
// The sizes of its dataset, slowest first.
std::vector<Index> hdf5_array_sizes(const Setting& table);
std::unique_ptr<StoredArray> open_segy_model(const Setting& table, const Grid& grid);

// Refuses an array whose sizes, slowest first, are not those of the grid as [z, y, x]. Axes of one
// cell may be left out.
void require_shape(const Setting& file, std::vector<Index> sizes, Extent cells);

}  // namespace spillway
