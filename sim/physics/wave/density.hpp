// Turns `wave.density` into the field that the kernels read; see kernels/wave/density.hpp.
#pragma once

#include <map>

#include "sim/physics/wave/shot.hpp"

namespace spillway::wave {

class DensityWeights {
 public:
  explicit DensityWeights(const Shot& shot) : shot_(&shot) {}

  // Fills a padded row with the pressure over the state. Each thread has its own `density`.
  void fill_scales(FieldFormula& density, int y, int z, std::span<double> row) const;

  // It is quickest when the planes rise from call to call.
  void write(const RingView& ring, PlaneRange planes);

 private:
  void read_around(PlaneRange planes);
  template <class Real>
  void write_row(const Stencil<Real>& stencil, const RingView& ring, int y, int z,
                 std::vector<double>& sums) const;

  // The sample inside the grid that stands for sample i.
  [[nodiscard]] int image(int axis, int i) const {
    return wrap(shot_->padded.bounds().image(axis, i, 0).index, shot_->padded.grid().cells[axis]);
  }
  [[nodiscard]] Index pitch() const { return shot_->padded.grid().cells.x + 2 * reach; }

  const Shot* shot_;
  // Planes of 1 / s, by z. Each row has the images beyond its ends.
  std::map<int, std::vector<double>> inverses_;
};

}  // namespace spillway::wave
