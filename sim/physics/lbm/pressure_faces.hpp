// The parts of the box's faces at a given pressure.
//
// The kernels take every open face to be at zero: the cell beyond it has minus the density of the
// cell inside. A face at the density d gives that cell 2 d more, which its boundary cells add to
// what they receive.
#pragma once

#include "sim/physics/common/time_course.hpp"
#include "sim/physics/lbm/ambient.hpp"
#include "sim/physics/lbm/link_walls.hpp"

namespace spillway::lbm {

// Evaluating changes it, so each thread needs a copy. Conditions go by their index among `patches`.
class PressureFaces {
 public:
  PressureFaces(const FacePatches& patches, const Grid& grid);

  // Sets the ambient level, if these faces decide it. The rest counts from that ambient pressure.
  void share_out(Ambient& ambient);

  [[nodiscard]] bool any() const;
  // Of all open faces, outflows included.
  [[nodiscard]] const TimeCourse& course() const { return course_; }
  [[nodiscard]] double drop() const { return any() ? course_.range.most - course_.range.least : 0; }
  // Those at the highest and at the lowest pressure. They need `any`.
  [[nodiscard]] int highest() const { return highest_; }
  [[nodiscard]] int lowest() const { return lowest_; }

  // Null unless the lattice must hold the condition at something other than zero.
  [[nodiscard]] const FieldFormula* value(int condition) const;
  [[nodiscard]] bool pushes(int face) const;

  // The condition that sets the density beyond an open link, if exactly one does.
  [[nodiscard]] std::optional<int> met(const LinkWalls& walls, const Cell& cell, int link) const;
  // Its pressure for that link at the start, less the ambient one.
  double gauge_met(int condition, const Cell& cell, int link);

 private:
  const FacePatches* patches_;
  Grid grid_;
  Ambient ambient_;
  std::vector<std::optional<FieldFormula>> values_;
  std::vector<bool> is_idle_;
  TimeCourse course_;
  int highest_ = 0, lowest_ = 0;
};

}  // namespace spillway::lbm
