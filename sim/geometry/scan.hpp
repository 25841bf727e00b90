// The image of a rock or another porous sample, cropped and laid on a grid.
#pragma once

#include "io/base/grid.hpp"
#include "io/input/image.hpp"
#include "sim/geometry/outline.hpp"
#include "sim/geometry/voxel_sides.hpp"

namespace spillway {

class Scan {
 public:
  // Reads `image`, `crop`, `voxel_size`, `sample` and the raw layout's keys. A cylinder lies along
  // `axis`.
  Scan(const Setting& table, int axis, Lengths lengths);

  // After the crop. Cells are cubes as long as a voxel's shortest side, and each has the value of
  // the voxel at its centre.
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] Extent cells() const { return grid_.cells; }
  [[nodiscard]] const Outline& outline() const { return outline_; }
  // "m", or "voxel" if no size is known.
  [[nodiscard]] const char* length_unit() const { return in_metres_ ? "m" : "voxel"; }

  // The voxels of the whole image that a box of cells covers. Like the crop, they have the user's
  // axes.
  [[nodiscard]] Box voxels_of(const Box& swept) const;
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] ElementType element() const { return image_->element(); }
  // The file, with a word on the part of it that counts.
  [[nodiscard]] std::string name() const;

  // Visits the cells of the planes, counted from the corner of the crop, and reads no other plane
  // that it can skip.
  void read(PlaneRange planes, const LineVisitor& visit) const;
  // The same for all cells within the outline.
  void read_sample(const LineVisitor& visit) const;

 private:
  void read_in_users_axes(const Box& wanted, const LineVisitor& visit) const;
  void lay_grid(const Setting& voxel_size, Lengths lengths);

  std::filesystem::path file_;  // Or the folder or pattern of its slices.
  std::unique_ptr<Image> image_;
  Box crop_;
  Grid grid_;
  Outline outline_;
  bool in_metres_ = true;
};

}  // namespace spillway
