#include "sim/geometry/voxeliser.hpp"

#include <algorithm>
#include <utility>

namespace spillway {
namespace {

// The part of a triangle between bounds, in cells. It only picks the cells worth an exact test, so
// its bounds are a little wide.
class Clipped {
 public:
  explicit Clipped(const Surface::Triangle& triangle) {
    for (const Surface::Vertex& v : triangle.corners) {
      points_[count_++] = {1.0 * v[0] / Surface::cell, 1.0 * v[1] / Surface::cell,
                           1.0 * v[2] / Surface::cell};
    }
  }

  [[nodiscard]] Clipped near(int axis, int index, double reach) const {
    return beyond(axis, index - reach - slack, 1).beyond(axis, index + reach + slack, -1);
  }

  // The indices below `limit` that are within `reach` of it.
  [[nodiscard]] PlaneRange indices(int axis, double reach, int limit) const {
    double low = limit + 2.0, high = -2;
    for (int i = 0; i < count_; ++i)
      low = std::min(low, points_[i][axis]), high = std::max(high, points_[i][axis]);
    return PlaneRange{static_cast<int>(std::ceil(low - reach - slack)),
                      static_cast<int>(std::floor(high + reach + slack)) + 1}
        .within({0, limit});
  }

 private:
  static constexpr double slack = 1e-3;

  Clipped() = default;

  [[nodiscard]] Clipped beyond(int axis, double bound, double sign) const {
    Clipped kept;
    for (int i = 0; i < count_ && kept.count_ + 2 <= std::ssize(points_); ++i) {
      const Point &a = points_[i], &b = points_[i + 1 == count_ ? 0 : i + 1];
      const double from = sign * (a[axis] - bound), to = sign * (b[axis] - bound);
      if (from >= 0) kept.points_[kept.count_++] = a;
      if ((from >= 0) == (to >= 0)) continue;
      const double t = from / (from - to);
      kept.points_[kept.count_++] = {std::lerp(a[0], b[0], t), std::lerp(a[1], b[1], t),
                                     std::lerp(a[2], b[2], t)};
    }
    return kept;
  }

  std::array<Point, 10> points_;
  int count_ = 0;
};

// The same triangle, moved the other way from where its corners were snapped to.
Surface::Triangle nudged_back(Surface::Triangle triangle) {
  constexpr Index snap = Surface::snap;
  for (Surface::Vertex& corner : triangle.corners) {
    for (Index& at : corner) at = 2 * ((at + snap / 2) & -snap) - at;
  }
  return triangle;
}

}  // namespace

Voxeliser::Voxeliser(std::span<const Body> bodies, Extent cells, PlaneRange wanted)
    : cells_(cells), bodies_(static_cast<int>(bodies.size())), by_plane_(cells.z) {
  std::vector<bool> is_wanted(cells.z);
  for (int z = wanted.begin; z < wanted.end; ++z) is_wanted[wrap(z, cells.z)] = true;
  for (int body = 0; body < bodies_; ++body) {
    if (bodies[body].is_vessel) vessel_ = body, is_in_vessel_ = inside_test(bodies[body].surface);
    for (const Surface::Triangle& triangle : bodies[body].surface.triangles()) {
      const PlaneRange planes = Clipped(triangle).indices(2, 1, cells.z);
      for (int z = planes.begin; z < planes.end; ++z) {
        if (is_wanted[z]) by_plane_[z].push_back({body, &triangle});
      }
    }
  }
}

// A ray runs along each row. It leaves every shell that it enters, so one depth serves all rows.
void Voxeliser::for_solid_runs(int z, const std::function<void(const SolidRun&)>& visit) const {
  struct Crossing {
    int body, y;
    int x;  // The first cell beyond it.
    const Surface::Triangle* triangle;
  };
  const int plane = wrap(z, cells_.z);
  std::vector<Crossing> crossings;
  for (const auto& [body, triangle] : by_plane_[plane]) {
    const PlaneRange rows = Clipped(*triangle).near(2, plane, 0).indices(1, 0, cells_.y);
    for (int y = rows.begin; y < rows.end; ++y) {
      if (const auto x = crossing(*triangle, cell_centre(0, y, plane), {1, 0, 0})) {
        crossings.push_back(
            {body, y, static_cast<int>(std::clamp(std::ceil(*x), 0.0, 1.0 * cells_.x)), triangle});
      }
    }
  }
  std::ranges::sort(crossings, {}, [](const Crossing& c) { return std::tuple(c.body, c.y, c.x); });
  // The vessel's solid is what lies between its runs, through all rows.
  int outside_y = 0, outside_x = 0;
  const auto skip_to = [&](int y, int x) {
    for (; outside_y < y; ++outside_y)
      visit({outside_y, std::exchange(outside_x, 0), cells_.x, vessel_});
    if (outside_x < x) visit({y, outside_x, x, vessel_});
  };
  Surface::Depth depth;
  for (std::size_t i = 0; i + 1 < crossings.size(); ++i) {
    const Crossing& entry = crossings[i];
    depth.cross(*entry.triangle, 0);
    if (!depth.is_inside()) continue;
    if (entry.body == vessel_) {
      skip_to(entry.y, entry.x);
      outside_x = crossings[i + 1].x;
    } else {
      visit({entry.y, entry.x, crossings[i + 1].x, entry.body});
    }
  }
  if (vessel_ >= 0) skip_to(cells_.y, 0);
}

void Voxeliser::fill(int z, BitPlanes& wet) const {
  wet.set_plane(z);
  for_solid_runs(z, [&](const SolidRun& run) {
    for (int x = run.begin; x < run.end; ++x) wet.clear(x, run.y, z);
  });
}

std::vector<Cut> Voxeliser::cuts(int z, const BitPlanes& wet, std::span<const Cell> links) const {
  const int plane = wrap(z, cells_.z);
  const auto is_solid = [&](int i, int j, int k) {
    return i >= 0 && i < cells_.x && j >= 0 && j < cells_.y && wet.planes().contains(k) &&
           !wet.get(i, j, k);
  };
  const auto meeting = [&](const Surface::Triangle& triangle, int x, int y, int link) {
    return crossing(triangle, cell_centre(x, y, plane), links[link]);
  };
  // A link between two wet cells that only touches an edge is open. Otherwise the nudge would close
  // such links on one side of a symmetric body and not on the other.
  const auto only_grazes = [&](const Surface::Triangle& triangle, int x, int y, int link) {
    const auto still_meets = [&](const Nearby& other) {
      const auto t = meeting(nudged_back(*other.triangle), x, y, link);
      return t && *t > -1e-3 && *t < 1 + 1e-3;
    };
    return !still_meets({0, &triangle}) && std::ranges::none_of(by_plane_[plane], still_meets);
  };
  // Where the shells of a vessel overlap or touch, their facets are no wall.
  const auto stays_in_vessel = [&](int x, int y, int link, double distance) {
    Surface::Vertex beyond = cell_centre(x, y, plane);
    for (int a = 0; a < 3; ++a)
      beyond[a] += links[link][a] * std::llround((distance + 1e-3) * Surface::cell);
    return is_in_vessel_(beyond);
  };
  std::vector<Cut> found;
  for (const auto& [body, triangle] : by_plane_[plane]) {
    const Clipped slab = Clipped(*triangle).near(2, plane, 1);
    const PlaneRange rows = slab.indices(1, 1, cells_.y);
    for (int y = rows.begin; y < rows.end; ++y) {
      const PlaneRange columns = slab.near(1, y, 1).indices(0, 1, cells_.x);
      for (int x = columns.begin; x < columns.end; ++x) {
        for (int link = 0; link < std::ssize(links) && wet.get(x, y, z); link += 2) {
          const auto t = meeting(*triangle, x, y, link);
          if (!t || std::abs(*t) > 1) continue;
          const int cut = *t >= 0 ? link : link + 1;
          // A cap is a wall only where there is something solid behind it.
          if (!is_solid(x + links[cut][0], y + links[cut][1], z + links[cut][2]) &&
              (triangle->is_cap || only_grazes(*triangle, x, y, cut)))
            continue;
          if (body == vessel_ && is_in_vessel_ && stays_in_vessel(x, y, cut, std::abs(*t)))
            continue;
          found.push_back({x, y, cut, static_cast<float>(std::abs(*t)), body, triangle->facet});
        }
      }
    }
  }
  const auto which = [](const Cut& c) { return std::tuple(c.y, c.x, c.link); };
  std::ranges::stable_sort(found, {},
                           [&](const Cut& c) { return std::pair(which(c), c.distance); });
  found.erase(std::ranges::unique(found, {}, which).begin(), found.end());
  return found;
}

}  // namespace spillway
