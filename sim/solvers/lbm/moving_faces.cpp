#include "sim/solvers/lbm/moving_faces.hpp"

namespace spillway::lbm {

MovingFaces::MovingFaces(const FaceSettings& faces, const Grid& grid) : grid_(grid) {
  double net_inflow = 0, all_flow = 0;
  const Setting* inlet = nullptr;
  bool has_outflow = false;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, side = face % 2;
    const FaceSetting& setting = faces.at(axis, side);
    has_outflow = has_outflow || setting.type == "outflow";
    if (setting.type == "velocity" && !setting.value) {
      throw setting.setting.error(
          "needs its velocity; write {{ type = \"velocity\", value = [x, y, z] }}");
    }
    if (!setting.value || (setting.type != "wall" && setting.type != "velocity")) continue;
    Velocity velocity = read_vector_field(*setting.value);
    bool is_moving = false;
    sample_cells(grid, [&](Point at) {
      at.at(axis) = side == 0 ? grid.origin.at(axis) : grid.far_face(axis);
      const Point u{velocity[0](at), velocity[1](at), velocity[2](at)};
      if (u.at(axis) != 0 && setting.type == "wall") {
        throw setting.value->error(
            "a wall can only slide along itself; make its {} component 0, or its type \"velocity\"",
            "xyz"[axis]);
      }
      if (u.at(axis) != 0) inlet = &setting.setting;
      net_inflow += (side == 0 ? 1 : -1) * u.at(axis) / grid.cells[axis];
      all_flow += std::abs(u.at(axis)) / grid.cells[axis];
      is_moving = is_moving || u != Point{};
      peak_speed_ = std::max(peak_speed_, std::hypot(u[0], u[1], u[2]));
    });
    // A formula may move between the samples.
    if (is_moving || !std::ranges::all_of(velocity, &FieldFormula::is_constant))
      faces_.at(face) = velocity;
  }
  if (inlet != nullptr && !has_outflow && std::abs(net_inflow) > all_flow / 2) {
    throw inlet->error(
        "fluid crosses this face, but no other face balances it; make one \"outflow\"");
  }
}

Point MovingFaces::velocity_met(const Lattice& lattice, const Cell& cell, Direction c) {
  const Cell step{c.x, c.y, c.z};
  const Point crossing =
      grid_.centre(cell[0] + c.x / 2.0, cell[1] + c.y / 2.0, cell[2] + c.z / 2.0);
  Point sum{};
  int met = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!lattice.source(axis, cell.at(axis) + step.at(axis)).solid) continue;
    auto& face = faces_.at(2 * axis + (step.at(axis) > 0 ? 1 : 0));
    if (!face) return {};
    for (int a = 0; a < 3; ++a) sum.at(a) += face->at(a)(crossing);
    ++met;
  }
  return met > 1 ? Point{sum[0] / met, sum[1] / met, sum[2] / met} : sum;
}

}  // namespace spillway::lbm
