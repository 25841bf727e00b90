#include "sim/physics/lbm/obstacles.hpp"

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "io/base/interruption.hpp"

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

Point Obstacles::pivot(const Body& body) const {
  constexpr double longest_arm = 0x1p16;  // In cells.
  Point pivot = body.centre;
  for (int a = 0; a < 3; ++a) {
    const double nearest = std::clamp(pivot[a], grid_.origin[a], grid_.far_face(a));
    if (std::abs(pivot[a] - nearest) > longest_arm * grid_.spacing[a]) pivot[a] = nearest;
  }
  return pivot;
}

Box Obstacles::cells_around(const Bounds& bounds) const {
  Box box;
  for (int a = 0; a < 3; ++a) {
    const auto index = [&](double at) {
      return static_cast<int>(std::floor((at - grid_.origin[a]) / grid_.spacing[a]));
    };
    box.low[a] = index(bounds.low[a]) - 1;
    box.high[a] = index(bounds.high[a]) + 2;
  }
  return box;
}

Box Obstacles::cells_near(const std::array<bool, 3>& periodic) const {
  if (bodies_.empty()) return {};
  if (std::ranges::any_of(bodies_, &Body::is_vessel)) return Box::whole(grid_.cells);
  Bounds all;
  for (const Body& body : bodies_) all.add(body.bounds.low), all.add(body.bounds.high);
  Box box = cells_around(all);
  for (int a = 0; a < 3; ++a) {
    if (periodic[a] && (box.low[a] < 0 || box.high[a] > grid_.cells[a]))
      box.low[a] = 0, box.high[a] = grid_.cells[a];
  }
  return box;
}

std::vector<Index> Obstacles::likely_boundary_cells() const {
  const int n = grid_.cells.z;
  std::vector<double> change(n + 1);  // From each plane to the next.
  for (const Body& body : bodies_) {
    for (const Facet& facet : body.mesh.facets) {
      Bounds bounds;
      for (const Point& corner : facet.corners) bounds.add(corner);
      const Box box = cells_around(bounds);
      const int begin = std::clamp(box.low[2], 0, n - 1),
                end = std::clamp(box.high[2], begin + 1, n);
      // A mesh may be a sheet, with fluid on both sides.
      const double share = 2 * shadow_cells(facet, grid_) / (end - begin);
      change[begin] += share, change[end] -= share;
    }
  }
  std::vector<Index> cells(n);
  double in_plane = 0;
  for (int z = 0; z < n; ++z)
    cells[z] = std::llround(std::clamp(in_plane += change[z], 0.0, 1.0 * grid_.cells.area()));
  return cells;
}

// A triangle is held twice, and several times more while the mesh is joined up. A
// boundary cell has a few cut links.
void Obstacles::add_overhead(Overhead& overhead) const {
  if (bodies_.empty()) return;
  constexpr Index held_per_triangle = 600, cuts_per_cell = 6;
  for (const Body& body : bodies_)
    overhead.host_bytes += std::ssize(body.mesh.facets) * held_per_triangle;
  const std::vector<Index> cells = likely_boundary_cells();
  overhead.host_bytes +=
      std::reduce(cells.begin(), cells.end()) * cuts_per_cell * Index{sizeof(Cut)};
  overhead.host_bytes_per_plane += grid_.cells.area() / 8;
}

void Obstacles::voxelise(const Domain& domain) {
  if (bodies_.empty()) return;
  PlaneRange planes = domain.stored().empty() ? domain.stored() : domain.stored().widened(1);
  if (!domain.partition().periodic) planes = planes.within({0, grid_.cells.z});
  const Voxeliser voxeliser(bodies_, grid_.cells, planes);
  std::vector<Voxeliser> alone;
  alone.reserve(bodies_.size() - 1);
  for (std::size_t i = 0; i + 1 < bodies_.size(); ++i)
    alone.emplace_back(std::span(bodies_).subspan(i, 1), grid_.cells, planes);
  std::array<Cell, links> steps{};
  for (int i = 0; i < links; ++i) steps.at(i) = {direction(i).x, direction(i).y, direction(i).z};

  wet_ = BitPlanes(grid_.cells, planes);
  cuts_.resize(planes.size());
  solid_runs_.resize(planes.size());
  domain.comm().agree([&] {
    for_each_plane(planes, [&](int z) {
      voxeliser.fill(z, wet_);
      solid_runs_[z - planes.begin] = find_solid_runs(z, alone);
    });
    for_each_plane(planes,
                   [&](int z) { cuts_[z - planes.begin] = voxeliser.cuts(z, wet_, steps); });
  });
  solid_cells_.assign(bodies_.size(), 0);
  cut_links_.assign(bodies_.size(), 0);
  for (int z = domain.owned().begin; z < domain.owned().end; ++z) {
    for (const SolidRun& run : solid_runs(z)) solid_cells_[run.body] += run.end - run.begin;
    for (const Cut& cut : cuts(z)) ++cut_links_[cut.body];
  }
  domain.comm().add_up(solid_cells_);
  domain.comm().add_up(cut_links_);
}

// `alone` voxelises each body but the last by itself. The last has the cells that are left.
std::vector<SolidRun> Obstacles::find_solid_runs(int z, std::span<const Voxeliser> alone) const {
  const Extent n = grid_.cells;
  std::vector<SolidRun> runs;
  BitPlanes outside(n, {z, z + 1}), taken(n, {z, z + 1});
  for (int body = 0; body < std::ssize(bodies_); ++body) {
    const Box box = bodies_[body].is_vessel ? Box::whole(n) : cells_around(bodies_[body].bounds);
    if (!PlaneRange{box.low[2], box.high[2]}.contains(wrap(z, n.z))) continue;
    const bool is_last = body == std::ssize(alone);
    if (!is_last) alone[body].fill(z, outside);
    const BitPlanes& wet = is_last ? wet_ : outside;
    for (int y = std::max(box.low[1], 0); y < std::min(box.high[1], n.y); ++y) {
      for (int x = wet.find(false, 0, y, z); x < n.x;) {
        const int begin = taken.find(false, x, y, z);
        const int end = std::min(wet.find(true, begin, y, z), taken.find(true, begin, y, z));
        if (begin < end) runs.push_back({y, begin, end, body});
        for (x = begin; x < end && !is_last; ++x) taken.set(x, y, z);
        x = wet.find(false, end, y, z);
      }
    }
  }
  std::ranges::sort(runs, {}, [](const SolidRun& run) { return std::pair(run.y, run.begin); });
  return runs;
}

std::span<const Cut> Obstacles::cuts(int z) const {
  if (!wet_.planes().contains(z)) return {};
  return cuts_[z - wet_.planes().begin];
}

std::span<const Cut> Obstacles::cuts(int y, int z) const {
  return std::ranges::equal_range(cuts(z), y, {}, &Cut::y);
}

std::span<const Cut> Obstacles::cuts(int x, int y, int z) const {
  return std::ranges::equal_range(cuts(z), std::pair(y, x), {},
                                  [](const Cut& cut) { return std::pair(cut.y, cut.x); });
}

std::span<const SolidRun> Obstacles::solid_runs(int z) const {
  return solid_runs_[z - wet_.planes().begin];
}

int Obstacles::owner(const Cell& solid) const {
  return std::ranges::upper_bound(solid_runs(solid[2]), std::pair(solid[1], solid[0]), {},
                                  [](const SolidRun& run) { return std::pair(run.y, run.end); })
      ->body;
}

}  // namespace spillway::lbm
