#include "sim/geometry/burial.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

namespace spillway {
namespace {

// The triangles, sorted into a square array of bins by their shadows along an axis.
class ShadowBins {
 public:
  ShadowBins(std::span<const Surface::Triangle> triangles, int along)
      : across_{(along + 1) % 3, (along + 2) % 3}, low_(triangles[0].corners[0]), high_(low_) {
    for (const Surface::Triangle& triangle : triangles) {
      for (const Surface::Vertex& corner : triangle.corners) {
        for (const int a : across_)
          low_[a] = std::min(low_[a], corner[a]), high_[a] = std::max(high_[a], corner[a]);
      }
    }
    // Long slivers lie in many bins each, so they get fewer and larger bins.
    for (side_ = 1 + std::llround(std::sqrt(triangles.size())); side_ > 1; side_ /= 2) {
      Index entries = 0;
      for (const Surface::Triangle& triangle : triangles)
        entries += Index{covered(triangle, 0).size()} * covered(triangle, 1).size();
      if (entries <= 16 * std::ssize(triangles)) break;
    }
    bins_.resize(side_ * side_);
    for (const Surface::Triangle& triangle : triangles) {
      const PlaneRange rows = covered(triangle, 0), columns = covered(triangle, 1);
      for (int i = rows.begin; i < rows.end; ++i) {
        for (int j = columns.begin; j < columns.end; ++j) bins_[i * side_ + j].push_back(&triangle);
      }
    }
  }

  [[nodiscard]] const std::vector<const Surface::Triangle*>& at(
      const Surface::Vertex& point) const {
    return bins_[bin(point, 0) * side_ + bin(point, 1)];
  }

 private:
  [[nodiscard]] int bin(const Surface::Vertex& point, int k) const {
    const int a = across_[k];
    return static_cast<int>((std::clamp(point[a], low_[a], high_[a]) - low_[a]) /
                            ((high_[a] - low_[a]) / side_ + 1));
  }

  [[nodiscard]] PlaneRange covered(const Surface::Triangle& triangle, int k) const {
    const auto& [a, b, c] = triangle.corners;
    const auto [first, last] = std::minmax({bin(a, k), bin(b, k), bin(c, k)});
    return {first, last + 1};
  }

  std::array<int, 2> across_;
  Surface::Vertex low_, high_;
  Index side_ = 1;
  std::vector<std::vector<const Surface::Triangle*>> bins_;
};

int steepest_axis(const Surface::Triangle& triangle) {
  const Point sizes{std::abs(triangle.normal(0)), std::abs(triangle.normal(1)),
                    std::abs(triangle.normal(2))};
  return static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
}

bool is_buried(const Surface::Triangle& facet, const ShadowBins& bins, int along) {
  constexpr double touching = 1e-3;  // In cells.
  Surface::Vertex centre{};
  for (int a = 0; a < 3; ++a)
    centre[a] = (facet.corners[0][a] + facet.corners[1][a] + facet.corners[2][a]) / 3;
  Cell direction{};
  direction[along] = 1;
  Surface::Depth before, after;
  for (const Surface::Triangle* other : bins.at(centre)) {
    const auto distance = crossing(*other, centre, direction);
    if (!distance) continue;
    if (*distance < -touching) before.cross(*other, along);
    if (*distance < touching) after.cross(*other, along);
  }
  return before.is_inside() && after.is_inside();
}

bool is_one_shell(std::span<const Surface::Triangle> triangles) {
  Surface::Label only = 0;
  return std::ranges::all_of(triangles, [&](const Surface::Triangle& triangle) {
    if (only == 0) only = triangle.shells;
    return triangle.shells == only;
  });
}

}  // namespace

InsideTest inside_test(const Surface& surface) {
  if (is_one_shell(surface.triangles())) return {};
  return
      [bins = std::make_shared<ShadowBins>(surface.triangles(), 0)](const Surface::Vertex& point) {
        Surface::Depth depth;
        for (const Surface::Triangle* triangle : bins->at(point)) {
          if (crossing(*triangle, point, {1, 0, 0}).value_or(0) < 0) depth.cross(*triangle, 0);
        }
        return depth.is_inside();
      };
}

bool has_buried_shell(const Surface& surface) {
  const std::vector<bool> buried = buried_facets(surface);
  std::map<Surface::Label, bool> shows;
  for (const Surface::Triangle& triangle : surface.triangles()) {
    if (!triangle.is_cap && triangle.shells != 0) shows[triangle.shells] |= !buried[triangle.facet];
  }
  return std::ranges::any_of(shows, [](const auto& shell) { return !shell.second; });
}

std::vector<bool> buried_facets(const Surface& surface) {
  const std::span<const Surface::Triangle> triangles = surface.triangles();
  std::vector<bool> buried(std::ranges::count(triangles, false, &Surface::Triangle::is_cap));
  for (int along = 0; along < 3 && !is_one_shell(triangles); ++along) {
    const ShadowBins bins(triangles, along);
    for (const Surface::Triangle& triangle : triangles) {
      if (!triangle.is_cap && steepest_axis(triangle) == along)
        buried[triangle.facet] = is_buried(triangle, bins, along);
    }
  }
  return buried;
}

}  // namespace spillway
