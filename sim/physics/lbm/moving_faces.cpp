#include "sim/physics/lbm/moving_faces.hpp"

namespace spillway::lbm {
namespace {

double inward_sign(int face) { return face % 2 == 0 ? 1 : -1; }

Point value_of(MovingFaces::Velocity& velocity, const Point& at, double time = 0) {
  return {velocity[0](at, time), velocity[1](at, time), velocity[2](at, time)};
}

}  // namespace

MovingFaces::MovingFaces(const FacePatches& patches, const Grid& grid)
    : patches_(&patches), grid_(grid), motions_(patches.all().size()) {
  const Setting* inlet = nullptr;
  bool has_timed_inlet = false;
  for (int i = 0; i < std::ssize(motions_); ++i) {
    const Condition& condition = patches.all()[i];
    std::optional<Velocity> velocity = read_velocity(condition);
    if (!velocity) continue;
    Motion& motion = motions_[i];
    const int axis = condition.face / 2;
    const double coarse_before = std::exchange(coarse_peak_speed_, 0);
    if (condition.type == "flow_rate") {
      motion.scale = inward_sign(condition.face) /
                     (static_cast<double>(condition.cells) * std::pow(grid.spacing[0], 2));
    } else if (condition.cells == grid.cells.volume() / grid.cells[axis]) {
      sample_cells(grid, [&](Point at) {
        at.at(axis) = condition.face % 2 == 0 ? grid.origin.at(axis) : grid.far_face(axis);
        const auto [x, y, z] = value_of(*velocity, at);
        coarse_peak_speed_ = std::max(coarse_peak_speed_, std::hypot(x, y, z));
      });
    }
    survey(i, *velocity);
    // A formula may move between the samples.
    if (motion.mean != Point{} || !std::ranges::all_of(*velocity, &FieldFormula::is_constant))
      motion.velocity = velocity;
    coarse_peak_speed_ = std::max(coarse_peak_speed_, coarse_before);
    if (motion.is_crossed()) inlet = &condition.setting;
    has_timed_inlet = has_timed_inlet || (motion.is_crossed() && motion.is_timed());
  }
  peak_speed_ = std::max(peak_speed_, coarse_peak_speed_);
  // `check_inlets` judges the rest, once it is known which cells are solid.
  if (inlet != nullptr && !patches.has_open() &&
      (std::min(inflow_, outflow_) == 0 || has_timed_inlet)) {
    throw inlet->error(
        "fluid crosses this face, but no other face balances it; make one \"outflow\" or "
        "\"pressure\"");
  }
}

std::optional<MovingFaces::Velocity> MovingFaces::read_velocity(const Condition& condition) const {
  const bool is_rate = condition.type == "flow_rate";
  if (!is_rate && condition.type != "velocity" && (condition.type != "wall" || !condition.value))
    return {};
  if (!condition.value) {
    throw condition.setting.error("needs its {}; write {{ type = \"{}\", value = {} }}",
                                  is_rate ? "volume per time" : "velocity", condition.type,
                                  is_rate ? "..." : "[x, y, z]");
  }
  if (!is_rate) return read_vector_field(*condition.value, Timing::timed);
  if (condition.cells == 0) {
    throw condition.setting.error(
        "no fluid is left for it on this face; check the bodies' scale and place with plan "
        "--preview");
  }
  const FieldFormula none{Expression()};
  Velocity velocity{none, none, none};
  velocity.at(condition.face / 2) = FieldFormula(condition.value->of_time());
  return velocity;
}

// Visits every cell of a patch, or about a million of them that are evenly spread.
void MovingFaces::survey(int condition, Velocity& velocity) {
  const Condition& setting = patches_->all()[condition];
  Motion& motion = motions_[condition];
  const int axis = setting.face / 2;
  for (const FieldFormula& component : velocity) {
    if (component.is_timed())
      motion.course.include(course_of(component, patches_->samples(condition)));
  }
  const double time = motion.course.peak_time;
  // Components may peak at different times.
  bool may_cross = velocity.at(axis).is_timed() && setting.cells > 0;
  const bool is_even = std::ranges::all_of(velocity, &FieldFormula::is_constant);
  const double whole = static_cast<double>(setting.cells) * std::pow(grid_.spacing[0], 2);
  patches_->survey(condition, is_even ? 1 : 1021, [&](const Point& at, double area) {
    Point u = value_of(velocity, at, time);
    for (double& component : u) component *= motion.scale;
    const double inward = inward_sign(setting.face) * u.at(axis);
    may_cross = may_cross || inward != 0;
    (inward > 0 ? motion.inflow : motion.outflow) += std::abs(inward) * area;
    if (!motion.course.is_bounded) return;
    for (int a = 0; a < 3; ++a) motion.mean.at(a) += area / whole * u.at(a);
    peak_speed_ = std::max(peak_speed_, std::hypot(u[0], u[1], u[2]));
  });
  if (may_cross && setting.type == "wall") {
    throw setting.value.value_or(setting.setting)
        .error(
            "a wall can only slide along itself; make its {} component 0, or its type \"velocity\"",
            grid_.axes.name(axis));
  }
  // The time at which an unbounded formula was sampled says nothing of its size.
  if (may_cross && (!motion.course.is_bounded || !motion.is_crossed()))
    motion.inflow = std::numeric_limits<double>::min(), motion.outflow = 0;
  inflow_ += motion.inflow, outflow_ += motion.outflow;
}

void MovingFaces::calibrate(const LinkWalls& walls, const Domain& domain) {
  if (!patches_->has("flow_rate")) return;
  std::vector<Index> sixths(motions_.size());  // Of a cell's face, which is a diagonal's share.
  for (int face = 0; face < 6; ++face) {
    if (!is_crossed(face / 2, face % 2)) continue;
    for_face_cells(grid_.cells, domain.owned(), face, [&](const Cell& cell) {
      for (int link = 0; link < links && walls.is_wet(cell); ++link) {
        if (step_of(link)[face / 2] != -inward_sign(face) ||
            walls.at(cell, link).value_or(Wall{}).is_body())
          continue;
        for (const int condition : met(walls, cell, link))
          sixths[condition] += std::llround(36 * link_weight(link));
      }
    });
  }
  domain.comm().add_up(sixths);
  domain.comm().agree([&] {
    for (std::size_t i = 0; i < motions_.size(); ++i) {
      const Condition& condition = patches_->all()[i];
      if (condition.type != "flow_rate" || !motions_[i].is_crossed()) continue;
      if (sixths[i] == 0)
        throw condition.setting.error("a body covers it; check the body's scale and place");
      motions_[i].scale = 6 * inward_sign(condition.face) /
                          (static_cast<double>(sixths[i]) * std::pow(grid_.spacing[0], 2));
    }
  });
}

bool MovingFaces::is_crossed(int axis, int side) const {
  for (std::size_t i = 0; i < motions_.size(); ++i) {
    if (patches_->all()[i].face == 2 * axis + side && motions_[i].is_crossed()) return true;
  }
  return false;
}

bool MovingFaces::moves(int axis, int side) const {
  for (std::size_t i = 0; i < motions_.size(); ++i) {
    if (patches_->all()[i].face == 2 * axis + side && motions_[i].velocity) return true;
  }
  return false;
}

std::vector<int> MovingFaces::met(const LinkWalls& walls, const Cell& cell, int link) const {
  const Cell step = step_of(link);
  std::vector<int> found;
  for (int axis = 0; axis < 3; ++axis) {
    if (!walls.meets_closed_face(cell, axis, step[axis])) continue;
    found.push_back(patches_->index_at(face_towards(axis, step[axis]), cell));
  }
  const bool is_still = std::ranges::any_of(found, [&](int i) {
    const bool stands_alone = motions_[i].is_timed() || patches_->all()[i].type == "flow_rate";
    return !motions_[i].velocity || (stands_alone && found.size() > 1);
  });
  return is_still ? std::vector<int>{} : found;
}

Point MovingFaces::velocity_met(const LinkWalls& walls, const Cell& cell, int link) {
  const Direction c = direction(link);
  const Point crossing =
      grid_.centre(cell[0] + c.x / 2.0, cell[1] + c.y / 2.0, cell[2] + c.z / 2.0);
  const std::vector<int> conditions = met(walls, cell, link);
  Point mean{};
  for (const int i : conditions) {
    Motion& motion = motions_[i];
    const Point u = value_of(*motion.velocity, crossing, motion.course.peak_time);
    for (int a = 0; a < 3; ++a)
      mean.at(a) += motion.scale * u.at(a) / static_cast<double>(conditions.size());
  }
  return mean;
}

}  // namespace spillway::lbm
