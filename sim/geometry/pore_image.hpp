// A segmented rock scan: which of its voxels are pores.
#pragma once

#include "io/base/grid.hpp"
#include "io/input/image.hpp"
#include "sim/geometry/bit_planes.hpp"

namespace spillway {

class PoreImage {
 public:
  // Reads `image`, `crop`, `pore`, `voxel_size` and the raw layout's keys. Refuses an image without
  // a pore.
  explicit PoreImage(const Setting& table);

  // After the crop. Cells are cubes as long as a voxel's shortest side, and each has the value of
  // the voxel at its centre.
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] Extent cells() const { return grid_.cells; }
  // The voxels of the whole image that a box of cells covers.
  [[nodiscard]] Box voxels_of(const Box& cells) const;
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  // Sets the bits of the pores in `planes`, and reads no other plane that it can skip. Returns
  // how many of their cells have a value that is not finite.
  Index read(PlaneRange planes, BitPlanes& pores) const;

  // The most pores that a plane has. Stops reading once one has more than `enough`.
  [[nodiscard]] Index fullest_plane(Index enough) const;

 private:
  [[nodiscard]] bool is_pore(double value) const { return value >= lowest_ && value <= highest_; }
  void require_a_pore(const Setting& pore) const;
  void lay_grid(const Setting& voxel_size);
  // Visits the cells of the planes, counted from the corner of the crop.
  void read_cells(PlaneRange planes, const LineVisitor& visit) const;

  std::filesystem::path file_;  // Or the folder or pattern of its slices.
  std::unique_ptr<Image> image_;
  Box crop_;
  Grid grid_;
  double lowest_ = 0, highest_ = 0;
};

}  // namespace spillway
