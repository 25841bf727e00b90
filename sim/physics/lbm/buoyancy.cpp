#include "sim/physics/lbm/buoyancy.hpp"

#include "kernels/lbm/load.hpp"
#include "sim/physics/lbm/link_walls.hpp"

namespace spillway::lbm {
namespace {

using LoadValues = std::array<double, Load::size>;

struct PartSums {
  LoadValues displaced{}, wet{};
  double wet_links = 0;
};

void add_force(LoadValues& to, const Point& direction, double size, const Point& at,
               const Body& body) {
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3, c = (a + 2) % 3;
    to.at(a) += size * direction[a];
    to.at(3 + a) +=
        size * ((at[b] - body.centre[b]) * direction[c] - (at[c] - body.centre[c]) * direction[b]);
  }
}

// The square of the component of a facet's unit normal along a step.
double facing_share(const Facet& facet, const Cell& step) {
  const auto edge = [&](int corner, int a) {
    return facet.corners.at(corner)[a % 3] - facet.corners[0][a % 3];
  };
  double along = 0, all = 0;
  for (int a = 0; a < 3; ++a) {
    const double normal = edge(1, a + 1) * edge(2, a + 2) - edge(1, a + 2) * edge(2, a + 1);
    along += step[a] != 0 ? normal * normal : 0;
    all += normal * normal;
  }
  return all > 0 ? along / all : 0;
}

// The volume is that of the solid cells, corrected by how far the surface lies from their faces.
void sum_plane(const Obstacles& obstacles, const Grid& grid, const Ambient& ambient, int z,
               std::span<PartSums> parts) {
  const double area = grid.spacing[0] * grid.spacing[0], volume = area * grid.spacing[0];
  for (const SolidRun& run : obstacles.solid_runs(z)) {
    const Body& body = obstacles.bodies()[run.body];
    add_force(parts[body.first_part].displaced, ambient.weight, -volume * (run.end - run.begin),
              grid.centre((run.begin + run.end - 1) / 2.0, run.y, z), body);
  }
  for (const Cut& cut : obstacles.cuts(z)) {
    const Cell step = step_of(cut.link), next{cut.x + step[0], cut.y + step[1], z + step[2]};
    bool is_outside = false;
    for (int a = 0; a < 3; ++a) is_outside = is_outside || next[a] != wrap(next[a], grid.cells[a]);
    const bool is_diagonal = std::ranges::count(step, 0) < 2;
    if (is_diagonal || (is_outside && cut.distance > 0.5F)) continue;
    const auto point = [&](double q) {
      return grid.centre(cut.x + q * step[0], cut.y + q * step[1], z + q * step[2]);
    };
    const Body& body = obstacles.bodies()[cut.body];
    PartSums& part = parts[obstacles.part_of(cut)];
    const double q = cut.distance,
                 gain = (0.5 - q) * facing_share(body.mesh.facets[cut.facet], step);
    add_force(part.displaced, ambient.weight, -volume * gain, point((q + 0.5) / 2), body);
    add_force(part.wet, {1.0 * step[0], 1.0 * step[1], 1.0 * step[2]},
              area * ambient.head(point(q)), point(q), body);
    ++part.wet_links;
  }
}

}  // namespace

std::vector<double> buoyancy(const Obstacles& obstacles, const Grid& grid, const Ambient& ambient,
                             const Domain& domain) {
  // Planes are summed in order of z, so the number of ranks does not show.
  const std::size_t parts = obstacles.parts();
  std::vector<PartSums> planes(grid.cells.z * parts);
  for (int z = domain.owned().begin; z < domain.owned().end; ++z)
    sum_plane(obstacles, grid, ambient, z, std::span(planes).subspan(z * parts, parts));
  domain.comm().merge(std::as_writable_bytes(std::span(planes)));

  std::vector<double> loads(parts * Load::size);
  for (const Body& body : obstacles.bodies()) {
    const auto own_loads = std::span(loads).subspan(Index{body.first_part} * Load::size);
    LoadValues left{};
    std::vector<double> shares(body.parts());
    double all_shares = 0;
    for (int z = 0; z < grid.cells.z; ++z) {
      for (int i = 0; i < body.parts(); ++i) {
        const PartSums& sums = planes[z * parts + body.first_part + i];
        shares[i] += sums.wet_links, all_shares += sums.wet_links;
        for (int k = 0; k < Load::size; ++k) {
          own_loads[i * Load::size + k] += sums.wet.at(k);
          left.at(k) += sums.displaced.at(k) - sums.wet.at(k);
        }
      }
    }
    // A vessel bears only the weight of what it holds.
    for (int i = 0; i < body.parts() && !body.is_vessel; ++i) {
      const double share = all_shares > 0 ? shares[i] / all_shares : 1.0 / body.parts();
      for (int k = 0; k < Load::size; ++k) own_loads[i * Load::size + k] += share * left.at(k);
    }
  }
  return loads;
}

}  // namespace spillway::lbm
