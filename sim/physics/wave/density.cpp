#include "sim/physics/wave/density.hpp"

#include <set>

namespace spillway::wave {

void DensityWeights::fill_scales(FieldFormula& density, int y, int z, std::span<double> row) const {
  shot_->padded.fill_row(density, y, z, row);
  for (double& value : row) value = std::sqrt(value / shot_->densities.least);
}

void DensityWeights::read_around(PlaneRange planes) {
  const Extent n = shot_->padded.grid().cells;
  std::set<int> needed;
  for (int z = planes.begin - reach; z < planes.end + reach; ++z) needed.insert(image(2, z));
  std::erase_if(inverses_, [&](const auto& plane) { return !needed.contains(plane.first); });
  std::vector<int> missing;
  for (const int z : needed) {
    if (inverses_.try_emplace(z, pitch() * n.y).second) missing.push_back(z);
  }
  for_rows(n.y, {0, static_cast<int>(missing.size())}, [&]() -> RowWorker {
    return [&, density = shot_->density](int y, int i) mutable {
      double* row = &inverses_.at(missing[i])[y * pitch() + reach];
      fill_scales(density, y, missing[i], {row, row + n.x});
      for (int x = 0; x < n.x; ++x) row[x] = 1 / row[x];
      for (int k = 1; k <= reach; ++k) {
        for (const int x : {-k, n.x - 1 + k}) row[x] = row[image(0, x)];
      }
    };
  });
}

template <class Real>
void DensityWeights::write_row(const Stencil<Real>& stencil, const RingView& ring, int y, int z,
                               std::vector<double>& sums) const {
  const auto row_at = [&](int axis, int offset) {
    const auto& plane = inverses_.at(image(2, z + (axis == 2 ? offset : 0)));
    return &plane[image(1, y + (axis == 1 ? offset : 0)) * pitch() + reach] +
           (axis == 0 ? offset : 0);
  };
  const Index width = std::ssize(sums);
  std::ranges::fill(sums, 0);
  for (int axis = 0; axis < 3; ++axis) {
    for (int k = 1; k <= reach; ++k) {
      const double weight = double{stencil.axis_weight[axis]} * stencil.weight[k - 1];
      const double *below = row_at(axis, -k), *above = row_at(axis, k);
#pragma omp simd
      for (Index x = 0; x < width; ++x) sums[x] += weight * (below[x] + above[x]);
    }
  }
  const double* inverse = row_at(0, 0);
  Real *centres = ring.plane<Real>(z) + y * width,
       *scales = pressure_scales<Real>(ring, z) + y * width;
  for (Index x = 0; x < width; ++x) {
    const double scale = 1 / inverse[x];
    centres[x] = Stencil<Real>::rounded_down(-sums[x] * scale);
    scales[x] = static_cast<Real>(scale);
  }
}

void DensityWeights::write(const RingView& ring, PlaneRange planes) {
  const Extent n = shot_->padded.grid().cells;
  read_around(planes);
  stencil::with_real(shot_->fp64, [&](auto zero) {
    const Stencil<decltype(zero)> stencil(shot_->medium());
    for_rows(n.y, planes, [&]() -> RowWorker {
      return [&, sums = std::vector<double>(n.x)](int y, int z) mutable {
        write_row(stencil, ring, y, z, sums);
      };
    });
  });
  std::erase_if(inverses_, [&](const auto& plane) { return plane.first < planes.end - reach; });
}

}  // namespace spillway::wave
