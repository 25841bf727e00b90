#include "sim/physics/lbm/ambient.hpp"

#include <utility>

namespace spillway::lbm {
namespace {

// The centre of the cell that lies across the middle of the grid from the one at `centre`.
Point opposite_centre(const Grid& grid, const Point& centre) {
  Point opposite{};
  for (int axis = 0; axis < 3; ++axis) {
    const double cell = std::round((centre[axis] - grid.centre(axis, 0)) / grid.spacing[axis]);
    opposite[axis] = grid.centre(axis, grid.cells[axis] - 1 - cell);
  }
  return opposite;
}

}  // namespace

Ambient take_weight(Point& acceleration, double density, const FaceSettings& faces,
                    const Grid& grid) {
  Ambient ambient;
  for (int axis = 0; axis < 3; ++axis) {
    const bool low = faces.at(axis, 0).type == "outflow",
               high = faces.at(axis, 1).type == "outflow";
    if (faces.at(axis, 0).is_periodic() || (low && high)) continue;
    ambient.weight[axis] = density * std::exchange(acceleration[axis], 0);
    const double share = low ? 0 : (high ? 1 : 0.5);
    ambient.datum[axis] = std::lerp(grid.origin[axis], grid.far_face(axis), share);
  }
  return ambient;
}

Ambient ambient_part(FieldFormula& pressure, const Ambient& ambient, const FaceSettings& faces,
                     const Grid& grid, bool has_bodies) {
  std::vector<std::pair<Point, double>> samples;
  ValueRange whole, without_head;
  sample_cells(grid, [&](const Point& sample) {
    // With their mirror images the samples favour no side, so a linear field's mean is exact.
    for (const Point& at : {sample, opposite_centre(grid, sample)}) {
      const double value = samples.emplace_back(at, pressure(at)).second;
      whole.include({value, value});
      without_head.include({value - ambient.head(at), value - ambient.head(at)});
    }
  });
  const bool has_head = without_head.most - without_head.least < whole.most - whole.least;
  Ambient part = has_head ? ambient : Ambient{};
  const ValueRange range = has_head ? without_head : whole;

  const auto is_at_outflow = [&](const Point& at) {
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2, layer = face % 2 == 0 ? 0 : grid.cells[axis] - 1;
      if (faces.at(axis, face % 2).type == "outflow" && at[axis] == grid.centre(axis, layer))
        return true;
    }
    return false;
  };
  if (faces.has("outflow"))
    std::erase_if(samples, [&](const auto& sample) { return !is_at_outflow(sample.first); });
  // Summing the excess over the least value keeps a uniform pressure exact.
  double excess = 0;
  for (const auto& [at, value] : samples) excess += value - part.head(at) - range.least;
  const double level = range.least + excess / static_cast<double>(samples.size());
  const bool is_small = std::abs(level) < (range.most - range.least) / 4;
  if (!is_small || (has_bodies && !faces.has("outflow"))) part.level = level;
  return part;
}

}  // namespace spillway::lbm
