#include "io/input/resampling.hpp"

#include <algorithm>

#include "io/base/interruption.hpp"

namespace spillway {
namespace {

// The file's samples that make one of the grid's, along one axis. The weights add up to 1.
struct Blend {
  int first = 0;
  std::vector<double> weights;

  [[nodiscard]] int end() const { return first + static_cast<int>(weights.size()); }

  // Summed as differences from the first, so that a uniform region keeps its value to the bit.
  template <class Value>
  [[nodiscard]] double of(const Value& value) const {
    const double base = value(first);
    double rest = 0;
    for (int i = first + 1; i < end(); ++i) rest += weights[i - first] * (value(i) - base);
    return base + rest;
  }
};

std::vector<Blend> blends_along(int axis, const Grid& own, const Grid& grid) {
  constexpr double sliver = 1e-9;  // Of a cell of the file.
  const double count = own.cells[axis];
  const double half = std::max(grid.spacing[axis] / own.spacing[axis], 1.0) / 2;
  std::vector<Blend> blends(grid.cells[axis], {0, {1}});
  for (int i = 0; i < grid.cells[axis] && count > 1; ++i) {
    const double centre = (grid.centre(axis, i) - own.origin[axis]) / own.spacing[axis];
    const double low = std::max(centre - half, 0.0), high = std::min(centre + half, count);
    Blend& blend = blends[i] = {static_cast<int>(low + sliver), {}};
    for (int cell = blend.first; cell < high - sliver; ++cell) {
      blend.weights.push_back((std::min(high, cell + 1.0) - std::max<double>(low, cell)) /
                              (high - low));
    }
  }
  return blends;
}

class ResampledArray final : public ArraySource {
 public:
  ResampledArray(FieldFile file, const Grid& own, const Grid& grid, bool averages_inverse)
      : file_(std::move(file)),
        blends_{blends_along(0, own, grid), blends_along(1, own, grid), blends_along(2, own, grid)},
        cells_(grid.cells),
        averages_inverse_(averages_inverse) {}

  void read(PlaneRange planes, const LineVisitor& visit) override {
    std::vector<double> row(cells_.x);
    for (int z = planes.begin; z < planes.end; ++z) {
      check_interruption();
      const Blend& blend = blends_[2][z];
      std::erase_if(flat_, [&](const auto& entry) {
        return entry.first < blend.first || entry.first >= blend.end();
      });
      std::vector<const double*> inputs;
      for (int k = blend.first; k < blend.end(); ++k) inputs.push_back(flat_plane(k).data());
      for (int y = 0; y < cells_.y; ++y) {
        for (int x = 0; x < cells_.x; ++x) {
          const Index cell = Index{y} * cells_.x + x;
          row[x] = averaged(blend.of([&](int k) { return inputs[k - blend.first][cell]; }));
        }
        if (!visit({0, y, z}, 0, row)) return;
      }
    }
  }

  [[nodiscard]] bool keeps_planes_together() const override { return true; }

 private:
  // To and from the quantity whose mean is taken.
  [[nodiscard]] double averaged(double value) const {
    return averages_inverse_ ? 1 / value : value;
  }

  // A plane of the file, resampled along x and y.
  const std::vector<double>& flat_plane(int z) {
    if (const auto found = flat_.find(z); found != flat_.end()) return found->second;
    const auto batch = file_.planes_with(z);
    std::vector<double>& plane = flat_[z] = std::vector<double>(cells_.area());
#pragma omp parallel for if (cells_.area() > 4096)
    for (int y = 0; y < cells_.y; ++y) {
      for (int x = 0; x < cells_.x; ++x) {
        plane[Index{y} * cells_.x + x] = blends_[1][y].of([&](int j) {
          const std::span<const double> row = batch->row(j, z);
          return blends_[0][x].of([&](int i) { return averaged(row[i]); });
        });
      }
    }
    return plane;
  }

  FieldFile file_;
  std::array<std::vector<Blend>, 3> blends_;
  Extent cells_;
  bool averages_inverse_;
  std::map<int, std::vector<double>> flat_;
};

}  // namespace

std::unique_ptr<ArraySource> resample(FieldFile file, const Grid& own, const Grid& grid,
                                      bool averages_inverse) {
  return std::make_unique<ResampledArray>(std::move(file), own, grid, averages_inverse);
}

}  // namespace spillway
