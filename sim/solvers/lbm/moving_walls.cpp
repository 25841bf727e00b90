#include "sim/solvers/lbm/moving_walls.hpp"

namespace spillway::lbm {

MovingWalls::MovingWalls(const FaceSettings& faces, const Grid& grid) : grid_(grid) {
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, side = face % 2;
    const FaceSetting& setting = faces.at(axis, side);
    if (setting.type != "wall" || !setting.value) continue;
    Velocity velocity = read_vector_field(*setting.value);
    bool moves = false;
    sample_cells(grid, [&](Point at) {
      at.at(axis) = side == 0 ? grid.origin.at(axis) : grid.far_face(axis);
      const Point u{velocity[0](at), velocity[1](at), velocity[2](at)};
      if (u.at(axis) != 0) {
        throw setting.value->error("a wall can only slide along itself; make its {} component 0",
                                   "xyz"[axis]);
      }
      moves = moves || u != Point{};
      peak_speed_ = std::max(peak_speed_, std::hypot(u[0], u[1], u[2]));
    });
    // A formula may move between the samples.
    if (moves || !std::ranges::all_of(velocity, &FieldFormula::is_constant))
      faces_.at(face) = velocity;
  }
}

bool MovingWalls::touches(int axis, int i) const {
  const std::size_t low = 2 * static_cast<std::size_t>(axis);
  return (i == 0 && faces_.at(low)) || (i == grid_.cells[axis] - 1 && faces_.at(low + 1));
}

void MovingWalls::count_cells(Problem& problem) const {
  const Extent& n = grid_.cells;
  const auto moving = [&](int face) { return faces_.at(face) ? Index{sizeof(DrivenCell)} : 0; };
  problem.side_bytes_per_plane = (moving(0) + moving(1)) * n.y + (moving(2) + moving(3)) * n.x;
  problem.side_bytes_extra = (moving(4) + moving(5)) * n.area();
}

// The velocity of the wall that a link from `cell` ends in. At an edge, a still wall wins.
std::optional<Point> MovingWalls::velocity_met(Faces& faces, const Lattice& lattice,
                                               std::array<int, 3> cell, Direction c) const {
  const std::array step{c.x, c.y, c.z};
  const Point crossing =
      grid_.centre(cell[0] + c.x / 2.0, cell[1] + c.y / 2.0, cell[2] + c.z / 2.0);
  Point sum{};
  int walls = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!lattice.source(axis, cell.at(axis) + step.at(axis)).solid) continue;
    auto& face = faces.at(2 * axis + (step.at(axis) > 0 ? 1 : 0));
    if (!face) return {};
    for (int a = 0; a < 3; ++a) sum.at(a) += face->at(a)(crossing);
    ++walls;
  }
  if (walls == 0) return {};
  return Point{sum[0] / walls, sum[1] / walls, sum[2] / walls};
}

SideData MovingWalls::driven_cells(const Lattice& lattice, double speed_unit,
                                   PlaneRange stored) const {
  Faces faces = faces_;
  const Extent& n = grid_.cells;
  SideData data{.item_bytes = sizeof(DrivenCell), .first_item = {0}};
  const auto add = [&](int x, int y, int z) {
    std::array<double, moment_count> push{};
    for (int link = 0; link < links; ++link) {
      const auto u = velocity_met(faces, lattice, {x, y, wrap(z, n.z)}, direction(link));
      if (!u) continue;
      // The population that returns gains 6 w c . u, with c its new direction.
      const auto [cx, cy, cz] = direction(opposite(link));
      const double gain =
          6 * link_weight(link) * (cx * (*u)[0] + cy * (*u)[1] + cz * (*u)[2]) / speed_unit;
      const std::array weights{1, cx, cy, cz, cx * cx, cy * cy, cz * cz, cx * cy, cx * cz, cy * cz};
      for (std::size_t k = 0; k < push.size(); ++k) push.at(k) += weights.at(k) * gain;
    }
    const DrivenCell cell{
        x, y, z, make_moments<float>([&](int k) { return static_cast<float>(push.at(k)); })};
    std::ranges::copy(std::as_bytes(std::span(&cell, 1)), std::back_inserter(data.items));
  };
  for (int z = stored.begin; z < stored.end; ++z) {
    for (int y = 0; y < n.y; ++y) {
      const bool whole_row = touches(1, y) || touches(2, z);
      for (int x = 0; x < n.x; x += whole_row ? 1 : std::max(n.x - 1, 1)) {
        if (whole_row || touches(0, x)) add(x, y, z);
      }
    }
    data.first_item.push_back(std::ssize(data.items) / data.item_bytes);
  }
  return data;
}

}  // namespace spillway::lbm
