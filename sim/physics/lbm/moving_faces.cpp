#include "sim/physics/lbm/moving_faces.hpp"

namespace spillway::lbm {

MovingFaces::MovingFaces(const FaceSettings& faces, const Grid& grid) : grid_(grid) {
  const Setting* inlet = nullptr;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, side = face % 2;
    const FaceSetting& setting = faces.at(axis, side);
    if (setting.type == "velocity" && !setting.value) {
      throw setting.setting.error(
          "needs its velocity; write {{ type = \"velocity\", value = [x, y, z] }}");
    }
    if (!setting.value || (setting.type != "wall" && setting.type != "velocity")) continue;
    Velocity velocity = read_vector_field(*setting.value);
    bool is_moving = false;
    sample_cells(grid, [&](Point at) {
      at.at(axis) = side == 0 ? grid.origin.at(axis) : grid.far_face(axis);
      const double speed = std::hypot(velocity[0](at), velocity[1](at), velocity[2](at));
      is_moving = is_moving || speed > 0;
      coarse_peak_speed_ = std::max(coarse_peak_speed_, speed);
    });
    survey(face, setting, velocity);
    if (is_crossed(axis, side)) inlet = &setting.setting;
    // A formula may move between the samples.
    if (is_moving || !std::ranges::all_of(velocity, &FieldFormula::is_constant))
      faces_.at(face) = velocity;
  }
  peak_speed_ = std::max(peak_speed_, coarse_peak_speed_);
  // `check_inlets` judges the rest, once it is known which cells are solid.
  if (inlet != nullptr && !faces.has("outflow") && std::min(inflow_, outflow_) == 0) {
    throw inlet->error(
        "fluid crosses this face, but no other face balances it; make one \"outflow\"");
  }
}

// Visits every cell of a face, or about a million of them that are evenly spread.
void MovingFaces::survey(int face, const FaceSetting& setting, Velocity& velocity) {
  const int axis = face / 2, first = axis == 0 ? 1 : 0, second = axis == 2 ? 1 : 2;
  const int most = std::ranges::all_of(velocity, &FieldFormula::is_constant) ? 1 : 1021;
  const int columns = std::min(grid_.cells[first], most),
            rows = std::min(grid_.cells[second], most);
  const auto place = [&](int a, int i, int count) {
    return grid_.centre(a, std::floor((i + 0.5) * grid_.cells[a] / count));
  };
  const double share = 1.0 / columns / rows;
  const double area = share * grid_.cells[first] * grid_.spacing.at(first) * grid_.cells[second] *
                      grid_.spacing.at(second);
  Point at{};
  at.at(axis) = face % 2 == 0 ? grid_.origin.at(axis) : grid_.far_face(axis);
  for (int i = 0; i < rows * columns; ++i) {
    at.at(first) = place(first, i % columns, columns);
    at.at(second) = place(second, i / columns, rows);
    const Point u{velocity[0](at), velocity[1](at), velocity[2](at)};
    const double inward = face % 2 == 0 ? u.at(axis) : -u.at(axis);
    if (inward != 0 && setting.type == "wall") {
      throw setting.value.value_or(setting.setting)
          .error(
              "a wall can only slide along itself; make its {} component 0, or its type "
              "\"velocity\"",
              "xyz"[axis]);
    }
    if (inward != 0) is_crossed_.at(face) = true;
    (inward > 0 ? inflow_ : outflow_) += std::abs(inward) * area;
    for (int a = 0; a < 3; ++a) mean_velocities_.at(face).at(a) += share * u.at(a);
    peak_speed_ = std::max(peak_speed_, std::hypot(u[0], u[1], u[2]));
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
