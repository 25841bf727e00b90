#include "sim/solvers/lbm/obstacles.hpp"

#include <omp.h>

#include "io/interruption.hpp"

namespace spillway::lbm {
namespace {

// On all threads, in batches between which the work can be interrupted.
void for_each_plane(PlaneRange planes, const std::function<void(int z)>& work) {
  const int batch = 8 * omp_get_max_threads();
  for (int first = planes.begin; first < planes.end; first += batch) {
    check_interruption();
    const int end = std::min(first + batch, planes.end);
#pragma omp parallel for schedule(dynamic)
    for (int z = first; z < end; ++z) work(z);
  }
}

}  // namespace

double Obstacles::peak_speed() const {
  double peak = 0;
  for (const Body& body : bodies_) {
    for (const Facet& facet : body.mesh.facets) {
      const Point u = body.surface_velocity(facet.corners[0]);
      peak = std::max(peak, std::hypot(u[0], u[1], u[2]));
    }
  }
  return peak;
}

Box Obstacles::cells_near(const std::array<bool, 3>& periodic) const {
  Bounds all;
  for (const Body& body : bodies_) all.add(body.bounds.low), all.add(body.bounds.high);
  Box box;
  for (int a = 0; a < 3 && !bodies_.empty(); ++a) {
    const auto index = [&](double at) {
      return static_cast<int>(std::floor((at - grid_.origin[a]) / grid_.spacing[a]));
    };
    box.low[a] = index(all.low[a]) - 1;
    box.high[a] = index(all.high[a]) + 2;
    if (periodic[a] && (box.low[a] < 0 || box.high[a] > grid_.cells[a]))
      box.low[a] = 0, box.high[a] = grid_.cells[a];
  }
  return box;
}

// The triangles' shadows along the three axes, on both sides if the mesh may be a sheet.
Index Obstacles::likely_boundary_cells() const {
  double cells = 0;
  for (const Body& body : bodies_) {
    for (const Facet& facet : body.mesh.facets) {
      const auto edge = [&](int corner, int a) {
        return (facet.corners[corner][a] - facet.corners[0][a]) / grid_.spacing[a];
      };
      for (int a = 0; a < 3; ++a) {
        const int b = (a + 1) % 3;
        const auto span = [&](int axis) {
          const auto [low, high] = std::minmax({0.0, edge(1, axis), edge(2, axis)});
          return std::min<double>(high - low, grid_.cells[axis]);
        };
        cells += 2 * std::min(std::abs(edge(1, a) * edge(2, b) - edge(1, b) * edge(2, a)) / 2,
                              span(a) * span(b));
      }
    }
  }
  return static_cast<Index>(std::min(cells, 1.0 * grid_.cells.volume()));
}

void Obstacles::voxelise(const Domain& domain) {
  if (bodies_.empty()) return;
  stored_ = domain.stored();
  PlaneRange planes = stored_.empty() ? stored_ : stored_.widened(1);
  if (!domain.partition().periodic) planes = planes.within({0, grid_.cells.z});
  const Voxeliser voxeliser(bodies_, grid_.cells, planes);
  std::array<Cell, links> steps{};
  for (int i = 0; i < links; ++i) steps.at(i) = {direction(i).x, direction(i).y, direction(i).z};

  wet_ = BitPlanes(grid_.cells, planes);
  cuts_.resize(stored_.size());
  solid_cells_.assign(bodies_.size(), 0);
  domain.world().agree([&] {
    for_each_plane(planes, [&](int z) {
      const std::vector<Index> taken = voxeliser.fill(z, wet_);
#pragma omp critical
      for (std::size_t i = 0; i < taken.size() && domain.owned().contains(z); ++i)
        solid_cells_[i] += taken[i];
    });
    for_each_plane(stored_,
                   [&](int z) { cuts_[z - stored_.begin] = voxeliser.cuts(z, wet_, steps); });
  });
  domain.world().add_up(solid_cells_);
}

std::span<const Cut> Obstacles::cuts(int z) const {
  if (!stored_.contains(z)) return {};
  return cuts_[z - stored_.begin];
}

}  // namespace spillway::lbm
