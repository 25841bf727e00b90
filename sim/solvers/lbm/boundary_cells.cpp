#include "sim/solvers/lbm/boundary_cells.hpp"

#include <map>

#include "kernels/lbm/boundary_cell.hpp"

namespace spillway::lbm {
namespace {

class PlaneLister {
 public:
  explicit PlaneLister(const Boundaries& boundaries) : of_(boundaries), faces_(boundaries.faces) {}

  std::vector<BoundaryCell> list(int z) {
    const Extent& n = of_.grid.cells;
    std::map<std::pair<int, int>, std::span<const Cut>> cells;  // By y and x.
    for (int y = 0; y < n.y; ++y) {
      const bool whole_row = faces_.touches(1, y) || faces_.touches(2, z);
      for (int x = 0; x < n.x; x += whole_row ? 1 : std::max(n.x - 1, 1)) {
        if ((whole_row || faces_.touches(0, x)) && is_wet(x, y, z)) cells[{y, x}] = {};
      }
    }
    for (const Cut& cut : of_.obstacles.cuts(z)) {
      std::span<const Cut>& cuts = cells[{cut.y, cut.x}];
      cuts = {cuts.empty() ? &cut : cuts.data(), &cut + 1};
    }
    std::vector<BoundaryCell> listed;
    for (const auto& [at, cuts] : cells) add({at.second, at.first, z}, cuts, listed);
    return listed;
  }

 private:
  [[nodiscard]] bool is_wet(int x, int y, int z) const {
    return of_.obstacles.bodies().empty() || of_.obstacles.wet().get(x, y, z);
  }

  void add(const Cell& at, std::span<const Cut> cuts, std::vector<BoundaryCell>& listed) {
    const Lattice& lattice = of_.lattice;
    const Cell home{at[0], at[1], wrap(at[2], lattice.cells.z)};
    BoundaryCell cell{at[0], at[1], at[2]};
    std::map<int, std::pair<const Body*, unsigned>> parts;
    for (int link = 0; link < links; ++link) {
      const Direction c = direction(link);
      const Cell step{c.x, c.y, c.z};
      std::array<Source, 3> to{};
      bool leaves = false;
      for (int a = 0; a < 3; ++a) {
        to[a] = lattice.source(a, at[a] + step[a]);
        leaves = leaves || to[a].solid || to[a].negated != 0;
      }
      const bool meets_face = to[0].solid || to[1].solid || to[2].solid;
      const bool meets_solid = !meets_face && !is_wet(to[0].index, to[1].index, to[2].index);
      // What a body does beyond a face is no part of the box.
      const auto cut = std::ranges::find(cuts, link, &Cut::link);
      const bool is_cut = cut != cuts.end() && (!leaves || meets_solid || cut->distance < 0.5F);
      if (!is_cut && !meets_face && !meets_solid) continue;

      const double q = is_cut ? cut->distance : 0.5;
      Point u{};
      if (is_cut || (meets_solid && !cuts.empty())) {
        const Cut& owner = is_cut ? *cut : cuts.front();
        const Body& body = of_.obstacles.bodies()[owner.body];
        u = body.surface_velocity(
            of_.grid.centre(home[0] + q * c.x, home[1] + q * c.y, home[2] + q * c.z));
        auto& part = parts[body.first_part + body.mesh.facets[owner.facet].solid];
        part = {&body, part.second | 1U << link};
      } else if (meets_face) {
        u = faces_.velocity_met(lattice, home, c);
      }
      cell.walls |= 1U << link;
      cell.distance[link] = static_cast<float>(q);
      const auto along = [&](const auto& v) { return c.x * v[0] + c.y * v[1] + c.z * v[2]; };
      // The second term keeps a fluid under gravity at rest beside a wall that is not halfway.
      cell.push[link] = static_cast<float>(
          link_weight(link) * (-6 * along(u) / of_.units.velocity() +
                               3 * std::abs(1 - 2 * q) * along(lattice.fluid64.force)));
    }

    if (parts.empty()) listed.push_back(cell);
    for (const auto& [part, met] : parts) {
      cell.part = part;
      cell.counted = met.second;
      for (int a = 0; a < 3; ++a) {
        cell.arm[a] = static_cast<float>((of_.grid.centre(a, home[a]) - met.first->centre[a]) /
                                         of_.units.spacing);
      }
      listed.push_back(cell);
      cell.writes = false;
    }
  }

  Boundaries of_;
  MovingFaces faces_;
};

}  // namespace

void count_boundary_cells(const Boundaries& boundaries, Problem& problem) {
  const Extent& n = boundaries.grid.cells;
  constexpr Index bytes = sizeof(BoundaryCell);
  const auto moving = [&](int axis) {
    return Index{boundaries.faces.moves(axis, 0)} + Index{boundaries.faces.moves(axis, 1)};
  };
  problem.side_bytes_per_plane = bytes * (moving(0) * n.y + moving(1) * n.x);
  problem.side_bytes_extra = bytes * moving(2) * n.area();
  // Ghost planes of a periodic grid may repeat a body many times.
  const Index near_bodies = bytes * boundaries.obstacles.likely_boundary_cells();
  problem.side_bytes_extra += near_bodies;
  if (problem.periodic[2]) problem.side_bytes_per_plane += near_bodies / n.z;
}

SideData list_boundary_cells(const Boundaries& boundaries, PlaneRange stored) {
  std::vector<std::vector<BoundaryCell>> planes(stored.size());
  for_rows(1, stored, [&]() -> RowWorker {
    return [&, lister = PlaneLister(boundaries)](int, int z) mutable {
      planes[z - stored.begin] = lister.list(z);
    };
  });
  SideData data{.item_bytes = sizeof(BoundaryCell), .first_item = {0}};
  for (const auto& plane : planes)
    data.first_item.push_back(data.first_item.back() + std::ssize(plane));
  data.items.reserve(data.first_item.back() * data.item_bytes);
  for (auto& plane : planes) {
    const auto bytes = std::as_bytes(std::span(plane));
    data.items.insert(data.items.end(), bytes.begin(), bytes.end());
    plane = std::vector<BoundaryCell>();
  }
  return data;
}

}  // namespace spillway::lbm
