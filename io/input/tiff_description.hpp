// What ImageJ, OME and tifffile say of a stack in the description of its first page.
#pragma once

#include "io/input/tiff_file.hpp"
#include "io/input/voxel_size.hpp"

namespace spillway {

struct TiffDescription {
  Index planes = 1;
  // The pages after the first may have been left out of the file's list.
  bool may_be_truncated = false;
  // The file holds further images, which are no part of the stack.
  bool has_other_images = false;
  // The colour planes of a page are the slices.
  bool samples_are_slices = false;
  // The slice that each page holds, where the description says so.
  std::map<Index, Index> slice_of_page;
  // "channels" or "time frames", if the planes are probably those and not slices.
  std::string doubtful_axis;
  VoxelSize voxel;
};

// Of the current page. Refuses a stack that has channels or times as well as slices.
TiffDescription describe(const TiffFile& tiff);

}  // namespace spillway
