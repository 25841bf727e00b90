// A segmented rock scan: which of its voxels are pores.
#pragma once

#include "io/image.hpp"
#include "sim/geometry/bit_planes.hpp"

namespace spillway {

class PoreImage {
 public:
  // Reads `image`, `crop`, `pore` and the raw layout's keys. Refuses an image without a pore.
  explicit PoreImage(const Setting& table);

  // After the crop.
  [[nodiscard]] Extent cells() const { return crop_.extent(); }
  [[nodiscard]] Cell corner() const { return crop_.low; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  // Sets the bits of the pores in `planes`, and reads no other plane that it can skip.
  void read(PlaneRange planes, BitPlanes& pores) const;

  // The most pores that a plane has. Stops reading once one has more than `enough`.
  [[nodiscard]] Index fullest_plane(Index enough) const;

 private:
  [[nodiscard]] bool is_pore(double value) const { return value >= lowest_ && value <= highest_; }
  void require_a_pore(const Setting& pore) const;

  std::filesystem::path file_;  // Or the folder or pattern of its slices.
  std::unique_ptr<Image> image_;
  Box crop_;
  double lowest_ = 0, highest_ = 0;
};

}  // namespace spillway
