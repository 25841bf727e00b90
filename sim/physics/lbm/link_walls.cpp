#include "sim/physics/lbm/link_walls.hpp"

#include <algorithm>

namespace spillway::lbm {
namespace {

// A cut this close to the middle of its link was drawn on the face between two cells. The side to
// which it was rounded must decide nothing, or a symmetric body would feel a side force.
constexpr float halfway_slack = 3e-5F;

bool is_before_face(const Wall& wall) { return wall.distance < 0.5F - halfway_slack; }
bool is_beyond_face(const Wall& wall) { return wall.distance > 0.5F + halfway_slack; }

}  // namespace

bool LinkWalls::meets_closed_face(const Cell& cell, int axis, int step) const {
  if (!leaves(cell, axis, step)) return false;
  const int face = face_towards(axis, step);
  const Face kind = lattice_->faces[axis][face % 2];
  return kind == Face::wall || (kind == Face::outflow && !patches_->at(face, cell).is_open());
}

// Whether a cut is on the end of a vessel, which a closed mesh has where the fluid leaves the box.
bool LinkWalls::is_lid(const Cell& cell, const Cut& cut) const {
  const Body& body = obstacles_->bodies()[cut.body];
  const Cell step = step_of(cut.link);
  for (int a = 0; a < 3 && body.is_vessel; ++a) {
    if (leaves(cell, a, step[a]) && patches_->at(face_towards(a, step[a]), cell).lets_through() &&
        (std::abs(body.normal(cut.facet)[a]) > 0.999 || cut.distance > 0.5F - halfway_slack))
      return true;
  }
  return false;
}

std::optional<Wall> LinkWalls::cut(const Cell& cell, int link) const {
  const std::span<const Cut> cuts = obstacles_->cuts(cell[0], cell[1], cell[2]);
  const auto found = std::ranges::find(cuts, link, &Cut::link);
  if (found == cuts.end() || is_lid(cell, *found)) return {};
  return Wall{found->distance,
              found->body,
              obstacles_->part_of(*found),
              {},
              static_cast<int>(found->facet)};
}

// Halfway to a solid cell, on the part of its body that `cell` touches, if it touches one.
Wall LinkWalls::wall_of_solid(const Cell& cell, const Cell& solid) const {
  const int body = obstacles_->owner(solid);
  const std::span<const Cut> cuts = obstacles_->cuts(cell[0], cell[1], cell[2]);
  const auto touched = std::ranges::find(cuts, body, &Cut::body);
  return {.body = body,
          .part = touched != cuts.end() ? obstacles_->part_of(*touched)
                                        : obstacles_->bodies()[body].first_part};
}

std::optional<Wall> LinkWalls::at(const Cell& cell, int link) const {
  const Cell step = step_of(link);
  Cell target{}, shift{};
  bool meets_wall = false, is_mirrored = false;
  for (int a = 0; a < 3; ++a) {
    const Source to = lattice_->source(a, cell[a] + step[a]);
    target[a] = to.index;
    meets_wall = meets_wall || meets_closed_face(cell, a, step[a]);
    is_mirrored = is_mirrored || to.negated != 0;
    const int n = lattice_->cells[a], next = wrap(cell[a], n) + step[a];
    if (to.negated == 0) shift[a] = wrap(next, n) - next;
  }
  // What a body does beyond a face is no part of the box.
  const std::optional<Wall> own = cut(cell, link);
  if (meets_wall) return own && is_before_face(*own) ? *own : Wall{};
  const bool meets_solid = !is_wet(target);
  if (is_mirrored) {
    if (own && (meets_solid || is_before_face(*own))) return own;
    // Seen from the side, the reflected link is the one that runs along the face.
    for (int a = 0; a < 3; ++a) {
      if (step[a] != 0 && !leaves(cell, a, step[a])) return at(cell, axial_link(a, step[a]));
    }
    return {};
  }
  if (shift != Cell{} && !(own && meets_solid)) return across_period(cell, link, target, shift);
  if (!meets_solid) return own;
  if (!own) return wall_of_solid(cell, target);
  // A link that ends on the seam between two bodies belongs to the one that it points into.
  if (!is_before_face(*own) && !is_beyond_face(*own) && obstacles_->owner(target) != own->body) {
    Wall wall = wall_of_solid(cell, target);
    wall.distance = own->distance;
    return wall;
  }
  return own;
}

// Bodies do not wrap round a periodic face, so each half of such a link is seen from its own end.
std::optional<Wall> LinkWalls::across_period(const Cell& cell, int link, const Cell& target,
                                             const Cell& shift) const {
  const bool meets_solid = !is_wet(target);
  if (!meets_solid) {
    const std::optional<Wall> own = cut(cell, link), other = cut(target, opposite(link));
    if (own && (other || !is_beyond_face(*own))) return own;
    if (other && !is_beyond_face(*other))
      return Wall{1 - other->distance, other->body, other->part, shift, other->facet};
  }
  // A surface that runs into the face on one side and out of it on the other is unbroken.
  const Cell step = step_of(link);
  for (int a = 0; a < 3; ++a) {
    if (step[a] == 0 || shift[a] != 0) continue;
    const std::optional<Wall> beside = cut(cell, axial_link(a, step[a]));
    if (beside && (meets_solid || cut(target, axial_link(a, -step[a])))) return beside;
  }
  if (!meets_solid) return {};
  Wall wall = wall_of_solid(cell, target);
  wall.shift = shift;
  return wall;
}

}  // namespace spillway::lbm
