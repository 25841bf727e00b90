#include "sim/physics/lbm/pressure_faces.hpp"

#include <numeric>

#include "kernels/lbm/timed_faces.hpp"

namespace spillway::lbm {

PressureFaces::PressureFaces(const FacePatches& patches, const Grid& grid)
    : patches_(&patches),
      grid_(grid),
      values_(patches.all().size()),
      is_idle_(values_.size(), true) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const Condition& condition = patches.all()[i];
    if (condition.type != "pressure") continue;
    if (!condition.value)
      throw condition.setting.error(
          "needs its pressure; write {{ type = \"pressure\", value = 0 }}");
    const FieldFormula value(*condition.value, grid, {}, Sign::any, Timing::timed);
    if (condition.cells > 0) {
      values_[i] = value;
    } else if (!patches.has_openings(condition.face)) {
      throw condition.setting.error(
          "no fluid reaches this face; check the bodies' scale and place with plan --preview");
    }
  }
}

bool PressureFaces::any() const { return patches_->has("pressure"); }

void PressureFaces::share_out(Ambient& ambient) {
  if (!any()) return;
  std::vector<TimeCourse> courses(values_.size());
  ValueRange all;
  for (int i = 0; i < std::ssize(values_); ++i) {
    if (!patches_->all()[i].is_open() || patches_->all()[i].cells == 0) continue;
    courses[i].range = {0, 0};
    if (values_[i]) {
      const std::vector<Point> points = patches_->samples(i);
      courses[i] = course_of(*values_[i], points);
      ValueRange now, without_head;
      for (const Point& at : points) {
        const double value = (*values_[i])(at);
        now.include({value, value});
        without_head.include({value - ambient.head(at), value - ambient.head(at)});
      }
      courses[i].range.least += without_head.least - now.least;
      courses[i].range.most += without_head.most - now.most;
    }
    if (courses[i].range.most > all.most) highest_ = i;
    if (courses[i].range.least <= all.least) lowest_ = i;
    all.include(courses[i].range);
  }
  // About the middle of the range, the errors from compression cancel. An outflow is at zero.
  ambient.level = patches_->has("outflow") ? 0 : std::midpoint(all.least, all.most);
  ambient_ = ambient;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    courses[i].range.least -= ambient.level, courses[i].range.most -= ambient.level;
    course_.include(courses[i]);
    is_idle_[i] = !values_[i] || (values_[i]->is_constant() && courses[i].peak() == 0);
  }
}

const FieldFormula* PressureFaces::value(int condition) const {
  return is_idle_[condition] ? nullptr : &*values_[condition];
}

bool PressureFaces::pushes(int face) const {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (patches_->all()[i].face == face && !is_idle_[i]) return true;
  }
  return false;
}

std::optional<int> PressureFaces::met(const LinkWalls& walls, const Cell& cell, int link) const {
  const Cell step = step_of(link);
  std::optional<int> found;
  for (int axis = 0; axis < 3; ++axis) {
    if (!walls.leaves(cell, axis, step[axis])) continue;
    const int condition = patches_->index_at(face_towards(axis, step[axis]), cell);
    if (!patches_->all()[condition].is_open()) continue;
    // Beyond an edge of two open faces, the density has changed sign twice.
    if (found) return {};
    found = condition;
  }
  return found && !is_idle_[*found] ? found : std::nullopt;
}

double PressureFaces::gauge_met(int condition, const Cell& cell, int link) {
  const auto [x, y, z] =
      open_link_point(grid_.cells, cell.data(), link, patches_->all()[condition].face / 2);
  const Point at = grid_.centre(x, y, z);
  return (*values_[condition])(at)-ambient_(at);
}

}  // namespace spillway::lbm
